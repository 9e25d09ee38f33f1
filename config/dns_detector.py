"""The DNS detector."""

from typing import TYPE_CHECKING, Annotated, Unpack

from pydantic import Field

from eyewall.config import addresses, values
from eyewall.config.base import Settings, section
from eyewall.config.workload import Workload

if TYPE_CHECKING:
    from eyewall.config import typed

# What Karmada's code writes and its Remedy objects match.
KARMADA_CONDITION = "ServiceDomainNameResolutionReady"
KARMADA_SECRET = "karmadaKubeconfig"

ConditionType = Annotated[
    str,
    values.text(
        r"([a-z0-9]([-a-z0-9.]{0,200}[a-z0-9])?/)?[A-Za-z][A-Za-z0-9]{0,62}",
        "a condition type",
        "Use letters and digits, with an optional prefix: DnsReady or example.com/DnsReady.",
    ),
]
ContextName = Annotated[
    str, values.text(r"[^\n\r]+", "the name of a context", "Write it as `kubectl config` shows it.")
]
Threshold = Annotated[int, values.whole_number(0, 86400, "a number of seconds")]


class KarmadaSettings(Settings):
    enable: bool = Field(
        False, description="Also set the condition on Karmada's Cluster object. Needs the secret `karmadaKubeconfig`."
    )
    cluster_name: values.DnsLabel | None = Field(
        None, description="This cluster's name in Karmada. Unset: `clusterName`."
    )
    context: ContextName | None = Field(
        None, description="The context of Karmada's API server in that kubeconfig. Unset: its current one."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.KarmadaSettingsDict]) -> None: ...


class PathSettings(Settings):
    enable: bool = Field(
        True, description="Probe other nodes' detectors with small and full-size packets, in each IP family."
    )
    network_policy: bool = Field(True, description="Declare a policy that allows the probes under a default deny.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.PathSettingsDict]) -> None: ...


class DnsDetectorSettings(Workload):
    enable: bool = Field(True, description="Resolve `kubernetes.default` on every node.")
    period_seconds: values.Seconds = Field(5, description="The time between rounds of queries.")
    timeout_seconds: Annotated[int, values.whole_number(1, 10, "a number of seconds")] = Field(
        2, description="How long a query may take."
    )
    failure_threshold_seconds: Threshold = Field(30, description="How long a fault must last to be reported.")
    success_threshold_seconds: Threshold = Field(30, description="How long a fault must be gone to count as over.")
    stale_threshold_seconds: values.Seconds = Field(
        60, description="A node whose detector has been silent for longer counts as unknown."
    )
    condition_type: ConditionType = Field(
        KARMADA_CONDITION, description="The type of the condition on Nodes and on Karmada's Cluster."
    )
    outside_name: values.DnsName | None = Field(
        None, description="A name outside the cluster to resolve as well, which shows faults of the upstream."
    )
    fallback_resolvers: addresses.Resolvers | None = Field(
        None,
        description="Resolvers for the host names of the API server and of Karmada while the cluster's DNS is down, "
        "each `IP[:port]`. Unset: `coredns.upstreams`, unless they are asked over TLS.",
    )
    paths: PathSettings = section("Finds nodes that are cut off, broken pairs of nodes and a wrong MTU.")
    karmada: KarmadaSettings = section("Reporting to a Karmada control plane.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.DnsDetectorSettingsDict]) -> None: ...
