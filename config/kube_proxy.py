"""kube-proxy."""

from typing import TYPE_CHECKING, Annotated, Literal, Unpack

import pydantic
from pydantic import Field

from eyewall.config import addresses, proxy_flags, values
from eyewall.config.addon import Addon
from eyewall.config.problems import show

if TYPE_CHECKING:
    from eyewall.config import typed

PRIMARY = "primary"


def _parse_listener(value: object) -> addresses.Server:
    host, port = addresses.split_host_port(str(value)) if isinstance(value, str | addresses.Server) else ("", None)
    address = addresses.as_address(host)
    if address is None or not (address.is_loopback or address.is_unspecified):
        raise ValueError(
            f"{show(value)} is not an address that every node has. Write 127.0.0.1 or ::1 for the node alone, or "
            "0.0.0.0 or :: for its whole network, with an optional port."
        )
    return addresses.Server(str(addresses.parse_address(host)), port)


def _parse_node_range(value: object) -> str:
    return PRIMARY if value == PRIMARY else str(addresses.parse_network(value))


def _duration(kind: proxy_flags.Kind) -> values.Parsed:
    return values.Parsed(lambda value: kind.parse(str(value)), {"type": "string"})


Listener = Annotated[addresses.Server, values.Parsed(_parse_listener, {"type": "string"}, str)]
NodeRange = Annotated[str, values.Parsed(_parse_node_range, {"type": "string"})]
Connections = Annotated[int, values.whole_number(0, 2**31 - 1)]
FeatureGate = Annotated[
    str, values.text(r"[A-Z][A-Za-z0-9]*", "a feature gate", "Write its name as Kubernetes does, such as AllBeta.")
]
Scheduler = Literal["rr", "wrr", "lc", "wlc", "lblc", "lblcr", "dh", "sh", "sed", "nq", "mh", "fo", "ovf", "twos"]


class KubeProxySettings(Addon):
    mode: Literal["iptables", "nftables", "ipvs"] = Field("iptables", description="How Services are programmed.")
    conntrack_max_per_core: Connections | None = Field(
        None,
        description="Tracked connections per core. 0 leaves the node's limit alone, as nodes in containers need. "
        "Unset: kube-proxy's 32768.",
    )
    conntrack_min: Connections | None = Field(
        None, description="The fewest tracked connections, however few cores a node has. Unset: kube-proxy's 131072."
    )
    strict_arp: bool = Field(
        False,
        description="With `ipvs`: keep nodes from answering ARP for Service addresses, as MetalLB and kube-vip need.",
    )
    ipvs_scheduler: Scheduler | None = Field(
        None, description="With `ipvs`: how a backend is picked. Unset: kube-proxy's `rr`."
    )
    metrics_address: Listener | None = Field(
        None,
        description="Where metrics are served: loopback or every address, as `IP[:port]`. Unset: port 10249 of every "
        "address, and of loopback under `upstream` naming.",
    )
    health_address: Listener | None = Field(
        None, description="Where load balancers can ask for the node's health. Unset: port 10256 of every address."
    )
    node_port_addresses: Annotated[tuple[NodeRange, ...], values.OneOrMany()] = Field(
        (),
        description="Ranges of the node addresses that serve NodePorts, or `primary`. Unset: all of them, and with "
        "`nftables` the primary ones.",
    )
    cluster_cidr: addresses.Cidrs | None = Field(
        None,
        description="Traffic to a Service from outside these ranges is masqueraded. Unset: `podCidr`. An empty list: "
        "none is masqueraded for that reason.",
    )
    masquerade_all: bool = Field(False, description="Masquerade all traffic to Service addresses, also from pods.")
    sync_period: Annotated[str, _duration(proxy_flags.PERIOD)] | None = Field(
        None, description="How often the rules are checked and cleaned up, such as `1m`. Unset: kube-proxy's `30s`."
    )
    min_sync_period: Annotated[str, _duration(proxy_flags.DURATION)] | None = Field(
        None, description="The least time between two rewrites of the rules. Unset: kube-proxy's own, at most `1s`."
    )
    feature_gates: dict[FeatureGate, bool] = Field({}, description="Kubernetes feature gates to turn on or off.")
    extra_flags: Annotated[dict[str, values.RawText], pydantic.AfterValidator(proxy_flags.check_extra)] = Field(
        {}, description="Further flags of kube-proxy, by name without dashes in front. Names and values are checked."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.KubeProxySettingsDict]) -> None: ...
