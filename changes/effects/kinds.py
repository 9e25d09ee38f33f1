"""The words in which an effect is stated: workloads, what they read, and the effect itself."""

from collections.abc import Callable
from typing import NamedTuple

from eyewall.changes.snapshot import Snapshot
from eyewall.config.cilium_options.option import Warned

# Each workload goes by the path of its settings.
KUBE_PROXY = "kubeProxy"
OPERATOR = "cilium.operator"
AGENTS = "cilium.agent"
ENVOY = "cilium.envoy"
FLANNEL = "flannel"
COREDNS = "coredns"
RELAY = "cilium.hubble.relay"
UI = "cilium.hubble.ui"
SERVICE_MAP = "monitors.serviceMap"
DNS_DETECTOR = "monitors.dns"
TITLES = {
    KUBE_PROXY: "kube-proxy",
    OPERATOR: "Cilium's operator",
    AGENTS: "Cilium's agents",
    ENVOY: "Envoy",
    FLANNEL: "flannel",
    COREDNS: "CoreDNS",
    RELAY: "Hubble Relay",
    UI: "Hubble UI",
    SERVICE_MAP: "the service-map monitor",
    DNS_DETECTOR: "the DNS detector",
}
RAW = "cilium.extraConfig."


class Source(NamedTuple):
    """Something that several settings decide together. Its readers restart when it changes, and only then."""

    name: str
    readers: tuple[str, ...]


CILIUM_CONFIG = Source("Cilium's ConfigMap", (OPERATOR, AGENTS))
ENDPOINT = Source("the API server's endpoint", (KUBE_PROXY, OPERATOR, AGENTS, FLANNEL, DNS_DETECTOR))
APP_ARMOR = Source("the agents' AppArmor profile", (AGENTS,))
ENVOY_APP_ARMOR = Source("Envoy's AppArmor profile", (ENVOY,))
ENVOY_SETTINGS = Source("Envoy's bootstrap and arguments", (ENVOY,))
ENVOY_PLACEMENT = Source("Envoy's placement", (ENVOY,))
IMAGES = {
    name: Source(f"images.{name}", readers)
    for name, readers in {
        "ciliumAgent": (AGENTS,),
        "ciliumOperator": (OPERATOR,),
        "ciliumEnvoy": (ENVOY,),
        "hubbleRelay": (RELAY,),
        "hubbleUi": (UI,),
        "hubbleUiBackend": (UI,),
        "coredns": (COREDNS,),
        "flannel": (FLANNEL,),
        "flannelCni": (FLANNEL,),
        "kubeProxy": (KUBE_PROXY,),
        "python": (SERVICE_MAP, DNS_DETECTOR),
    }.items()
}
SOURCES = (CILIUM_CONFIG, ENDPOINT, APP_ARMOR, ENVOY_APP_ARMOR, ENVOY_SETTINGS, ENVOY_PLACEMENT, *IMAGES.values())


class Effect(NamedTuple):
    """With no field given: nothing restarts, and traffic is untouched."""

    restarts: tuple[str, ...] = ()
    through: tuple[Source, ...] = ()
    may_restart: tuple[str, ...] = ()
    """Workloads that read the setting only with some values of it, or of others."""
    harm: Warned | None = None
    """A disturbance or a cut. It makes the statement a warning."""
    needs: Callable[[Snapshot], bool] = lambda snapshot: True
    """What the other settings must be, or this one is not in use and changing it does nothing."""
    note: str = ""
    """What happens besides, where that is no harm."""


IN_CILIUM_CONFIG = Effect(through=(CILIUM_CONFIG,))


def each(prefix: str, names: str, effect: Effect) -> dict[str, Effect]:
    return {prefix + name: effect for name in names.split()}


def runs(workload: str) -> Callable[[Snapshot], bool]:
    return lambda snapshot: workload in snapshot.workloads


def is_on(setting: str) -> Callable[[Snapshot], bool]:
    return lambda snapshot: snapshot.values.get(setting) == "true"
