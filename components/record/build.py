"""The ConfigMap that holds the settings once they run."""

from eyewall.changes import details, effective
from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.config import ClusterConfig, constants


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    data = {
        constants.ROLLOUT_KEY: effective.snapshot_of(config).to_json(),
        constants.ROLLOUT_DETAILS_KEY: details.details_of(config).model_dump_json(indent=1) + "\n",
    }
    record = objects.config_map(constants.ROLLOUT, data)
    # The diff of any change would otherwise print every setting.
    return [Declared(record, is_hidden_in_diffs=True)]
