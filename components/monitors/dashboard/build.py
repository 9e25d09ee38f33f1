"""The ConfigMap that Grafana's sidecar loads."""

import json

from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.components.monitors.dashboard import grafana, panels
from eyewall.config import ClusterConfig

# The sidecar puts every ConfigMap's files in one folder, so the key must be unique too.
FILE_NAME = f"{grafana.UID}.json"


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    settings = config.monitors.dashboard
    labels = {settings.label: settings.label_value}
    metadata = objects.metadata(config.names.dashboard, labels, settings.annotations, namespace=settings.namespace)
    dashboard = grafana.dashboard(panels.rows(config), panels.list_of_nodes(config))
    return [Declared(core.ConfigMapInitArgs(metadata=metadata, data={FILE_NAME: json.dumps(dashboard, indent=1)}))]
