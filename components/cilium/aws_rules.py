"""Clears away what the AWS CNI left on a node where Cilium has taken its place."""

from pulumi_kubernetes.core import v1 as core

from eyewall.config import ClusterConfig

# Its rules would go on translating pods' addresses. A node that has none keeps its tables untouched.
_SCRIPT = """\
theirs='AWS-(SNAT|CONNMARK)-CHAIN'
rules=$(iptables-save -t nat)
if echo "$rules" | grep -Eq "$theirs"; then
  printf '%s\\n' "$rules" | grep -Ev "$theirs" | iptables-restore --wait
fi
"""


def hook(config: ClusterConfig) -> core.LifecycleHandlerArgs | None:
    if not config.cilium.remove_aws_rules:
        return None
    return core.LifecycleHandlerArgs(exec_=core.ExecActionArgs(command=["sh", "-ec", _SCRIPT]))
