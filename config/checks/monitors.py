"""The DNS detector."""

from collections.abc import Iterator

from eyewall.config.checks import paths
from eyewall.config.dns_detector import KARMADA_CONDITION, KARMADA_SECRET
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning
from eyewall.config.service_map import ADMISSION_POLICIES_SINCE

_DNS = "monitors.dns"
_KUBERNETES_CONDITIONS = ("Ready", "MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable")
_ROUNDS_PER_STALE = 4


def check(config: ClusterSettings) -> Iterator[Problem]:
    yield from _karmada(config)
    yield from paths.check(config)
    if config.monitors.dns.enable:
        for topic in (_timing, _condition, _outside_name, _fallback_resolvers, _pod):
            yield from topic(config)


def require_karmada_secret(config: ClusterSettings, *, given: bool) -> Iterator[Problem]:
    """The secret is outside the model, so whoever knows whether it is set asks for this check."""
    dns = config.monitors.dns
    if dns.enable and dns.karmada.enable and not given:
        yield error(
            f"{_DNS}.karmada.enable",
            f"is true, but {KARMADA_SECRET} is not set, so the detector cannot reach Karmada. Run `pulumi config set "
            f"--secret {KARMADA_SECRET} < FILE`, or pass karmada_kubeconfig in your own program.",
            f"{_DNS}.enable",
        )
    if given and not dns.karmada.enable:
        yield warning(
            KARMADA_SECRET,
            f"is set, but not used. Set {_DNS}.karmada.enable, or remove it.",
            f"{_DNS}.karmada.enable",
        )


def _timing(config: ClusterSettings) -> Iterator[Problem]:
    dns = config.monitors.dns
    # A silent pod is asked over UDP and then over TCP.
    round_seconds = max(dns.period_seconds, 2 * dns.timeout_seconds)
    if dns.stale_threshold_seconds < _ROUNDS_PER_STALE * round_seconds:
        yield error(
            f"{_DNS}.staleThresholdSeconds",
            f"is {dns.stale_threshold_seconds} and a round can take {round_seconds} s, so healthy nodes would turn "
            f"unknown between heartbeats. Use {_ROUNDS_PER_STALE * round_seconds} or more, or shorten periodSeconds "
            "and timeoutSeconds.",
            f"{_DNS}.periodSeconds",
            f"{_DNS}.timeoutSeconds",
        )


def _condition(config: ClusterSettings) -> Iterator[Problem]:
    dns = config.monitors.dns
    if dns.condition_type in _KUBERNETES_CONDITIONS:
        yield error(
            f"{_DNS}.conditionType",
            f"{dns.condition_type} belongs to Kubernetes, which taints nodes and evicts pods by it. Use a type of "
            f"your own, or leave it out for {KARMADA_CONDITION}.",
        )
    elif dns.karmada.enable and dns.condition_type != KARMADA_CONDITION:
        yield warning(
            f"{_DNS}.conditionType",
            f"is {dns.condition_type}, but Karmada's Remedy objects match {KARMADA_CONDITION}, so none would act. "
            "Leave it out if you use them.",
            f"{_DNS}.karmada.enable",
        )


def _outside_name(config: ClusterSettings) -> Iterator[Problem]:
    name, coredns = config.monitors.dns.outside_name, config.coredns
    if name is None:
        return
    if _is_under(name, config.cluster_domain_suffix):
        yield error(
            f"{_DNS}.outsideName",
            f"{name} is in the cluster's domain, so it never reaches the upstream. Use a name outside "
            f"{config.cluster_domain_suffix}.",
            "clusterDomainSuffix",
        )
    elif name.rpartition(".")[2].isdigit():
        yield error(f"{_DNS}.outsideName", f"{name} is an address, so it would never resolve. Use a host name.")
    elif (
        coredns.declared
        and coredns.upstreams == ()
        and not coredns.extra_server_blocks
        and not any(_is_under(name, zone.removesuffix(".")) for zone in coredns.stub_zones)
    ):
        yield error(
            f"{_DNS}.outsideName",
            f"{name} cannot resolve, since coredns.upstreams is empty, so every node would report a fault. Use a name "
            "in a stub zone, or leave it out.",
            "coredns",
        )


def _fallback_resolvers(config: ClusterSettings) -> Iterator[Problem]:
    for resolver in config.monitors.dns.fallback_resolvers or ():
        address = resolver.address
        if address.is_loopback or address.is_unspecified:
            harm = "is the detector itself when seen from its pod"
        elif any(address in network for network in config.service_cidr):
            harm = "is a Service address, which fails along with the cluster's DNS"
        else:
            continue
        yield error(
            f"{_DNS}.fallbackResolvers", f"{resolver} {harm}. Use a resolver outside the cluster.", "serviceCidr"
        )


def _pod(config: ClusterSettings) -> Iterator[Problem]:
    dns = config.monitors.dns
    if dns.tolerations:
        yield warning(f"{_DNS}.tolerations", "has no effect, since the detector tolerates every taint. Remove it.")
    if not config.coredns.runs:
        yield warning(
            f"{_DNS}.enable",
            "is true while no cluster DNS runs, so every node will report a fault. Turn it off, or set "
            "coredns.external.",
            "coredns",
        )
    if config.kubernetes_version < ADMISSION_POLICIES_SINCE:
        yield warning(
            f"{_DNS}.enable",
            f"is true, and Kubernetes {config.kubernetes_version} cannot confine a detector to its own node's "
            "condition and its own Leases, so each may change any node's status, and write or delete any Lease in "
            "kube-system, the scheduler's and the controller manager's included. Upgrade to 1.30, or turn it off.",
            "kubernetesVersion",
        )


def _karmada(config: ClusterSettings) -> Iterator[Problem]:
    dns = config.monitors.dns
    if dns.karmada.enable and not dns.enable:
        yield warning(
            f"{_DNS}.karmada.enable",
            "is true, but the detector is off, so Karmada keeps whatever it last heard. Turn both on or both off.",
            f"{_DNS}.enable",
        )
    if not dns.karmada.enable and (dns.karmada.cluster_name or dns.karmada.context):
        yield warning(
            f"{_DNS}.karmada.enable", "is false, so clusterName and context have no effect. Turn it on, or remove them."
        )


def _is_under(name: str, zone: str) -> bool:
    return name == zone or name.endswith(f".{zone}")
