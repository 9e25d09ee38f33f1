"""Cilium as one link in a chain of CNI plugins."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Settings
from eyewall.config.chaining_modes import follows_another_cni, is_chained

if TYPE_CHECKING:
    from eyewall.config import typed

PORTMAP_IMAGE = "cilium.chaining.portmapImage"
# The name that RKE2's chart gives it.
PORTMAP_INSTALLER = "install-portmap-cni-plugin"

NetworkName = Annotated[
    str,
    values.text(
        r"\*|[A-Za-z0-9][-A-Za-z0-9_.]{0,252}",
        "the name of a CNI network",
        "Copy `name` from the other CNI's file on a node, or write * for the first one there.",
    ),
]


class Chaining(Settings):
    mode: Literal["none", "portmap", "aws-cni", "flannel", "generic-veth"] | None = Field(
        None,
        description="`portmap` adds that plugin's host ports. With the others, that CNI gives pods their addresses and "
        "routes. It changes the defaults of `legacyHostRouting` and, but for `portmap`, of `routingMode`, `masquerade` "
        "and `cniExclusive`.",
    )
    target: NetworkName | None = Field(
        None, description="The name of the CNI network that Cilium joins. `generic-veth` needs it."
    )
    external_routing: bool | None = Field(
        None, description="Leave each pod's route on its node to the other CNI. `aws-cni` without `target` does so."
    )
    route_mtu: bool | None = Field(
        None, description="Set the MTU of pods' routes, which WireGuard needs beside another CNI."
    )
    portmap_image: values.ImageReference | None = Field(
        None,
        description="An image with a shell and `/opt/cni/bin/portmap`, which each agent copies to its node. Unset: "
        "the nodes have the plugin.",
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ChainingDict]) -> None: ...


def defaults_under(chaining: object) -> dict[str, object]:
    """The defaults that a mode gives Cilium's other settings. `chaining` is as the user wrote it."""
    given = Chaining.given(chaining)
    mode = str(given.get("mode", "")) if isinstance(given, Mapping) else ""
    # BPF host routing would carry packets past the other plugin's iptables rules.
    defaults: dict[str, object] = {"legacyHostRouting": True} if is_chained(mode) else {}
    if follows_another_cni(mode):
        defaults |= {"routingMode": "native", "masquerade": "off", "cniExclusive": False}
    return defaults
