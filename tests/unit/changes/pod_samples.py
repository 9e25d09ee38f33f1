"""A new value for each pod setting of each workload, and the other settings with which it has an effect."""

from eyewall.changes.effects import kinds
from eyewall.config.pods import flags
from eyewall.config.pods.selection import REQUIRED

_TERM = {"matchExpressions": [{"key": "pool", "operator": "NotIn", "values": ["virtual"]}]}
_AFFINITY = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [_TERM]}}}
_VOLUMES = [{"name": "scratch", "emptyDir": {}}]
_OF_EVERY_WORKLOAD = {
    "affinity": _AFFINITY,
    "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "ScheduleAnyway"}],
    "priorityClassName": "network",
    "dnsPolicy": "ClusterFirst",
    "annotations": {"example.com/owner": "net"},
    "podLabels": {"team": "net"},
    "podAnnotations": {"example.com/owner": "net"},
    "imagePullSecrets": ["own"],
    "extraEnv": [{"name": "TZ", "value": "UTC"}],
    "extraVolumes": _VOLUMES,
    "extraHostPathMounts": [{"name": "logs", "hostPath": "/var/log/net", "mountPath": "/logs"}],
}


def a_flag(workload):
    name, value = next(iter(flags.FLAGS[workload].items()))
    return list(flags.spellings(workload, name, None if value is flags.SWITCH else value.example)[0])


SAMPLES = {
    **{f"{workload}.{name}": (value, {}) for workload in kinds.TITLES for name, value in _OF_EVERY_WORKLOAD.items()},
    **{
        f"{workload}.extraVolumeMounts": (
            [{"name": "scratch", "mountPath": "/scratch"}],
            {f"{workload}.extraVolumes": _VOLUMES},
        )
        for workload in kinds.TITLES
    },
    **{f"{workload}.extraArgs": (a_flag(workload), {}) for workload in kinds.TITLES if flags.FLAGS[workload]},
    "coredns.dnsPolicy": ("Default", {}),
    "cilium.envoy.affinity": (_AFFINITY, {"cilium.agent.nodeSelector": {"pool": "a"}}),
    "commonLabels": ({"owner": "net"}, {}),
}
# Their programs take no flag, so no value is accepted.
WITHOUT_A_VALUE = [f"{workload}.extraArgs" for workload in kinds.TITLES if not flags.FLAGS[workload]]
