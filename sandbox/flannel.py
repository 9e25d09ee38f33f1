"""The real flanneld on real nodes, where it carries pod traffic over VXLAN. Its CNI plugin is a stand-in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sandbox import REPOSITORY, go, provider
from sandbox.api import path
from sandbox.nodes.archive import Image
from sandbox.nodes.cluster import RealCluster
from sandbox.nodes.images import IPTABLES_LINKS, iptables_files
from sandbox.nodes.node import POD_RANGE

MODULE = REPOSITORY / "sandbox" / "modules" / "flannel"
_IPV6_POD_RANGE = "fd00:20::/56"
_SERVICE_RANGES = ("10.3.0.0/16", "fd00:3::/112")

# Like flannel's own plugin, it hands the node's blocks and the tunnel's MTU to the bridge plugin.
_PLUGIN = """\
#!/bin/sh -e
[ "$CNI_COMMAND" != VERSION ] || exec /opt/cni/bin/bridge
. /run/flannel/subnet.env
ranges='[{"subnet": "'${FLANNEL_SUBNET%.*}'.0/24"}]'
[ -z "$FLANNEL_IPV6_SUBNET" ] || ranges=$ranges', [{"subnet": "'${FLANNEL_IPV6_SUBNET%::*}'::/64"}]'
exec /opt/cni/bin/bridge <<END
{"cniVersion": "0.3.1", "name": "cbr0", "type": "bridge", "isDefaultGateway": true, "hairpinMode": true,
 "mtu": $FLANNEL_MTU, "ipam": {"type": "host-local", "ranges": [$ranges]}}
END
"""
# Every release first takes away what a bad one left on the node, as a real one sets up its own datapath.
_LAUNCHER = """\
#!/bin/sh -e
iptables -t raw -F PREROUTING
{prelude}
exec /usr/libexec/flanneld "$@"
"""
_DROP = "iptables -t raw -A PREROUTING -p udp --dport 8472 {} -j DROP"


@dataclass(frozen=True)
class TaggedImage(Image):
    """Eyewall goes by the tags of flannel's images."""

    tag: str = "sandbox"

    @property
    def reference(self) -> str:
        return f"localhost/{self.name}:{self.tag}"


def built() -> Path:
    # One of flanneld's backends is written in C.
    return go.build(MODULE, "-ldflags=-s -w", "tool", cgo=True) / "flannel"


def release(name: str = "flannel", prelude: str = "") -> TaggedImage:
    """flanneld behind a script, which runs `prelude` in the node's network first."""
    return TaggedImage(
        name,
        {"/usr/libexec/flanneld": built(), **iptables_files()},
        scripts={"/opt/bin/flanneld": _LAUNCHER.format(prelude=prelude)},
        links=IPTABLES_LINKS,
        shell=True,
    )


def release_that_drops_the_tunnel() -> Image:
    return release("flannel-without-tunnel", _DROP.format(""))


def release_that_drops_large_packets() -> Image:
    """Its tag gets it a readiness probe, which the others go without to restart sooner."""
    untagged = release("flannel-without-large-packets", _DROP.format("-m length --length 1300:65535"))
    return replace(untagged, tag="v0.28.4")


def release_that_crashes_once_ready() -> Image:
    return release("flannel-that-crashes", "sleep 3; echo 'no luck' >&2; exit 1")


def cni_installer() -> Image:
    """Laid out like the default one. Its `bridge` fails, and must not take the place of the node's."""
    plugins = {"/opt/cni/bin/flannel": _PLUGIN, "/opt/cni/bin/bridge": "#!/bin/sh\nexit 1\n"}
    return TaggedImage("flannel-cni", scripts=plugins, shell=True, tag="v0.4.2")


@contextmanager
def cluster(
    directory: Path, nodes: int = 3, *, dual_stack: bool = False, controller_flags: Sequence[str] = (), **options: Any
) -> Iterator[RealCluster]:
    """Nodes that wait for a pod network, and have flannel's images. Further options go to the `RealCluster`."""
    images = [release(), cni_installer()]
    provider.built()
    pod_ranges = f"{POD_RANGE},{_IPV6_POD_RANGE}" if dual_stack else POD_RANGE
    flags = ["--allocate-node-cidrs=true", f"--cluster-cidr={pod_ranges}", *controller_flags]
    if dual_stack:
        options["service_cidrs"] = _SERVICE_RANGES
    with RealCluster(directory, nodes=nodes, bridge_cni=False, controller_flags=flags, **options) as running:
        for image in images:
            running.load(image)
        yield running


def settings(running: RealCluster, image: str | None = None, **overrides: Any) -> dict[str, Any]:
    """Eyewall settings for such a cluster, with `image` for flanneld."""
    base = running.settings(networking="flannel")
    if len(running.plane.service_cidrs) > 1:
        base |= {"podCidr": [POD_RANGE, _IPV6_POD_RANGE], "serviceCidr": list(running.plane.service_cidrs)}
    ours = {"flannel": image or release().reference, "flannelCni": cni_installer().reference}
    return base | {"images": base["images"] | ours} | overrides


def route_from_hub(running: RealCluster) -> None:
    """Let the hub reach pods over IPv4, as a Prometheus must. It goes straight to their node, outside the tunnel."""
    for node in running.nodes:
        block = running.api.get(path("nodes", node.name))["spec"]["podCIDR"]
        running.hub.run("ip", "route", "add", block, "via", node.address)


if __name__ == "__main__":
    print(built())
