"""Shorthand for tests of pod settings."""

from eyewall.changes.adoption.carried import nested
from eyewall.config.pods.own import OWN
from eyewall.config.pods.selection import HOSTNAME, REQUIRED

AGENT, OPERATOR, ENVOY = "cilium.agent", "cilium.operator", "cilium.envoy"
RELAY, UI = "cilium.hubble.relay", "cilium.hubble.ui"
ZONE = "topology.kubernetes.io/zone"
WORKLOADS = list(OWN)
NAMES = {
    AGENT: "DaemonSet/cilium",
    OPERATOR: "Deployment/cilium-operator",
    ENVOY: "DaemonSet/cilium-envoy",
    RELAY: "Deployment/hubble-relay",
    UI: "Deployment/hubble-ui",
    "flannel": "DaemonSet/flannel",
    "kubeProxy": "DaemonSet/kube-proxy",
    "coredns": "Deployment/coredns",
    "monitors.dns": "DaemonSet/service-name-resolution-detector",
    "monitors.serviceMap": "Deployment/cilium-service-map-monitor",
}


def on(workload, more=(), **settings):
    """Settings under which the workload runs, with these of its own. `more` has others, by dotted path."""
    running = {f"{RELAY}.enable": True, f"{UI}.enable": True, f"{ENVOY}.daemonSet": True}
    running = {"networking": "flannel"} if workload == "flannel" else running
    return nested(running | dict(more) | {f"{workload}.{key}": value for key, value in settings.items()})


def need(key, operator, *values):
    return {"key": key, "operator": operator, **({"values": list(values)} if values else {})}


def on_nodes(*terms):
    """A term is a list of requirements. Those on the node's name go to matchFields."""
    found = []
    for term in terms:
        fields = {
            "matchExpressions": [each for each in term if each["key"] != "metadata.name"],
            "matchFields": [each for each in term if each["key"] == "metadata.name"],
        }
        found.append({name: items for name, items in fields.items() if items})
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": found}}}


def among_pods(kind, labels, key=HOSTNAME, **more):
    return {kind: {REQUIRED: [{"topologyKey": key, "labelSelector": {"matchLabels": labels}, **more}]}}


def spread(key=ZONE, when="DoNotSchedule", **more):
    return [{"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": when, **more}]


def mounted(path, name="mine", **more):
    return {
        "extraVolumes": [{"name": name, "emptyDir": {}}],
        "extraVolumeMounts": [{"name": name, "mountPath": path, **more}],
    }


def variable(name, value="1"):
    return {"extraEnv": [{"name": name, "value": value}]}
