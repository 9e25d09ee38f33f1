"""Pod settings for the real agent and operator, and what a kubelet and those programs make of them."""

from tests.conformance.installation import option_of
from tests.unit.pods.support import need, on_nodes, spread

_TEXT = "$(K8S_NODE_NAME) costs $$5"
_OF_BOTH = {
    "podLabels": {"example.com/team": "network"},
    "affinity": on_nodes([need("example.com/compute", "NotIn", "virtual"), need("metadata.name", "NotIn", "node9")]),
    "extraEnv": [
        {"name": "NOTE", "value": _TEXT},
        {"name": "TEAM", "valueFrom": {"fieldRef": {"fieldPath": "metadata.labels['example.com/team']"}}},
    ],
    "extraVolumes": [{"name": "trust", "configMap": {"name": "kube-root-ca.crt"}}],
    "extraVolumeMounts": [{"name": "trust", "mountPath": "/etc/trust", "readOnly": True}],
}
SETTINGS = {
    "agent": {**_OF_BOTH, "extraArgs": ["--log-system-load"]},
    "operator": {
        **_OF_BOTH,
        "extraArgs": ["--log-opt", "level=info"],
        "priorityClassName": "system-node-critical",
        "topologySpreadConstraints": spread("kubernetes.io/hostname"),
    },
    "operatorDisruptionBudget": True,
}


def check_that_they_reach_the_programs(installed):
    api, agent = installed.api, installed.agents()[0]
    assert option_of(api, agent, "log-system-load") == "true"
    assert "level=info" in option_of(api, installed.operators()[0], "log-opt")
    script = 'read -r first </etc/trust/ca.crt; printf "%s\\n" "$NOTE" "$TEAM" "$first"'
    printed = api.kubectl("exec", "-n", "kube-system", agent["metadata"]["name"], "--", "sh", "-c", script)
    assert printed.splitlines() == [_TEXT, "network", "-----BEGIN CERTIFICATE-----"]
