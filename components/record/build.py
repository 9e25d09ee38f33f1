"""The ConfigMap that holds the settings once they run."""

from eyewall.changes import effective
from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.config import ClusterConfig, constants


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    # They hold no secret, but Pulumi would otherwise print all of them in the diff of any change.
    settings = inputs.hidden_in_previews(effective.snapshot_of(config).to_json())
    return [Declared(objects.config_map(constants.ROLLOUT, {constants.ROLLOUT_KEY: settings}))]
