"""Cilium's images. The Go programs are real; the datapath is C that we do not have, so it forwards no packet."""

from pathlib import Path

from eyewall.config.model import ClusterSettings
from eyewall.config.names import UPSTREAM
from sandbox.cilium import programs
from sandbox.nodes.archive import Image
from sandbox.nodes.cluster import RealCluster
from sandbox.nodes.images import IPTABLES_LINKS, in_place, iptables_files
from sandbox.nodes.node import BRIDGE_CNI_FILE

# The agent sets kernel.unprivileged_bpf_disabled for the whole machine, which only a reboot undoes. A container has
# a /proc of its own, so the node's read-only mounts do not cover it. Never start the agent without this.
_GUARDED_AGENT = """\
#!/bin/sh -e
for tree in /proc/sys/kernel /proc/sys/vm /proc/sys/fs /host/proc/sys/kernel; do
    [ -d $tree ] || continue
    mount -o bind $tree $tree
    mount -o remount,bind,ro $tree
done
{prelude}
if (: >>/proc/sys/kernel/unprivileged_bpf_disabled) 2>/dev/null; then
    echo "the machine's sysctls are writable here, so the agent is not started" >&2
    exit 1
fi
exec /usr/libexec/cilium-agent "$@"
"""
# 1.17 stops on a kernel that was built without modules. No file can be added to /proc, so links take its place.
_EMPTY_MODULE_LIST = """\
if [ ! -e /proc/modules ]; then
    mkdir -p /run/proc
    mount -o rbind /proc /run/proc
    mount -t tmpfs links /proc
    ln -s /run/proc/* /proc/
    touch /proc/modules
fi"""
_STAND_INS = {
    # A compiler that fails stops the agent. After five minutes the agent kills this one, but then waits for the
    # child, which holds its standard error.
    "/usr/bin/clang": "#!/bin/sh\nsleep 2147483647 &\nwait\n",
    "/cilium-cni": f"#!/bin/sh\nexec /opt/cni/bin/bridge <{BRIDGE_CNI_FILE}\n",
    "/install-plugin.sh": "#!/bin/sh\ncp /cilium-cni /host/opt/cni/bin/.new && mv /host/opt/cni/bin/.new "
    "/host/opt/cni/bin/cilium-cni\n",
    # The machine's kernel is left as it is.
    "/usr/bin/modprobe": "#!/bin/sh\n",
    "/init-container.sh": "#!/bin/sh\n",
    "/cni-uninstall.sh": "#!/bin/sh\n",
}
# Envoy is C++ that we cannot build. Like the real one, this stops without its bootstrap file.
_ENVOY_STAND_IN = f"""\
#!/bin/sh -e
set -- $*
while [ "$1" != -c ] && [ "$1" != --config-path ]; do shift; done
test -s "$2"
trap exit TERM INT
httpd -f -p 127.0.0.1:{UPSTREAM.envoy.health_port} -h /www &
wait $!
"""


def agent(version: str) -> Image:
    built = programs.build(version)
    files = {
        "/usr/libexec/cilium-agent": built / "daemon",
        "/usr/bin/cilium-dbg": built / "cilium-dbg",
        "/usr/bin/cilium-health-responder": built / "responder",
        "/usr/bin/cilium-mount": built / "mount",
        "/usr/bin/cilium-sysctlfix": built / "sysctlfix",
        "/usr/bin/sh": Path("/usr/bin/dash"),  # busybox's shell would run its own nsenter, which has no --cgroup
        **in_place("/usr/bin/bash", "/usr/bin/nsenter"),
        **iptables_files(),
    }
    prelude = ""
    if programs.minor_of(version) == "1.17":
        files |= in_place("/usr/sbin/bpftool")  # it probes the kernel with this
        prelude = _EMPTY_MODULE_LIST
    return Image(
        f"cilium-{version}",
        files,
        scripts={"/usr/bin/cilium-agent": _GUARDED_AGENT.format(prelude=prelude), **_STAND_INS},
        links={"/usr/bin/cilium": "cilium-dbg", "/bin/bash": "/usr/bin/bash", **IPTABLES_LINKS},
        folders=["/var/lib/cilium/bpf/include/bpf"],
        shell=True,
    )


def operator(version: str) -> Image:
    files = {"/usr/bin/cilium-operator-generic": programs.build(version) / "operator"}
    return Image(f"cilium-operator-{version}", files, folders=["/home/gops"])


def envoy() -> Image:
    """It stays up and answers `/healthz`, and proxies nothing."""
    scripts = {"/usr/bin/cilium-envoy-starter": _ENVOY_STAND_IN, "/www/healthz": "LIVE\n"}
    return Image("cilium-envoy", scripts=scripts, shell=True)


def hubble_relay(version: str) -> Image:
    files = {"/usr/bin/hubble-relay": programs.build(version) / "hubble-relay"}
    return Image(f"hubble-relay-{version}", files, entrypoint=["/usr/bin/hubble-relay"], user="65532:65532")


def load(cluster: RealCluster, version: str) -> None:
    """Load the agent, the operator and Envoy under the names that `cilium.version` selects."""
    settings = ClusterSettings.model_validate(cluster.settings(networking="cilium", cilium={"version": version}))
    cluster.load(agent(version), settings.image("cilium_agent"))
    cluster.load(operator(version), settings.image("cilium_operator"))
    cluster.load(envoy(), settings.image("cilium_envoy"))
