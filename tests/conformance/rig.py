"""One node on which the real agent and operator start on one render after another, without Pulumi's cost."""

import contextlib
import copy
import dataclasses
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from eyewall.components.rendering import render
from eyewall.config import ClusterConfig, constants
from eyewall.config.names import selector_of
from sandbox.api import path
from sandbox.cilium import images, programs
from sandbox.nodes.cluster import RealCluster
from sandbox.waiting import wait_for
from tests.conformance.installation import VERSIONS, container_statuses, log_of
from tests.support import QUIET, is_ready

# What the controller manager would give the node, for `ipam: kubernetes`.
NODE_BLOCKS = ["10.20.9.0/24", "fd00:20:0:9::/64"]
ONLY_CILIUM = {
    "coredns": {"enable": False},
    "kubeProxy": {"external": True},
    "monitors": QUIET,
}
_FORGET_THE_LAST_AGENT = """
rm -rf /run/cilium/state /sys/fs/bpf/tc /sys/fs/bpf/cilium
for device in cilium_host cilium_vxlan lxc_health; do ip link del $device || true; done
find /etc/cni/net.d /opt/cni/bin /var/lib/cni \\( -name '*cilium*' -o -name '*-other.conflist' \\) -delete || true
nft flush ruleset
"""
_CAP_SYS_RESOURCE = 24
_rendering = threading.Lock()  # Pulumi's mocks keep global state


@dataclasses.dataclass
class Outcome:
    ready: bool
    """Otherwise a container stopped."""
    log: str

    @property
    def last_words(self):
        return "\n".join([line for line in self.log.splitlines() if "level=info" not in line][-12:])


class Rig:
    def __init__(self, cluster, version):
        self.cluster, self.api, self.node, self.version = cluster, cluster.api, cluster.nodes[0], version
        self.base = cluster.settings(cilium={"version": version}, **ONLY_CILIUM)
        self._removable, self._bindings = [], []
        images.load(cluster, version)
        self.api.patch(path("nodes", self.node.name), {"spec": {"podCIDR": NODE_BLOCKS[0], "podCIDRs": NODE_BLOCKS}})

    def install(self, settings, preparation=""):
        """Start agent and operator on a node without Cilium's state, as rendered. `preparation` runs there first."""
        self.uninstall()
        self.node.run("sh", "-ec", _FORGET_THE_LAST_AGENT + preparation)
        if self.api.find(path("ciliumnodes", self.node.name)):
            self.api.delete(path("ciliumnodes", self.node.name))
        for lease in self.api.items(path("leases")):
            if lease["metadata"]["name"].startswith("cilium"):  # or the operator would wait for it to expire
                self.api.delete(path("leases", lease["metadata"]["name"]))
        while self._bindings:  # or the last case's rights could hide a lack in this one's
            self.api.delete(self.api.path_of(self._bindings.pop()))
        config = ClusterConfig(**settings)
        self.names = config.names
        with _rendering:
            rendered = render(config)
        # Envoy's pod would only be a stand-in, and a render's certificates are placeholders.
        objects = [
            found
            for found in rendered
            if found["kind"] != "Secret" and found["metadata"]["name"] != self.names.envoy.name
        ]
        self._bindings = [found for found in objects if found["kind"].endswith("RoleBinding")]
        self.custom = [found for found in objects if found["apiVersion"].startswith("cilium.io/")]
        self.workloads = {found["kind"]: found for found in objects if found["apiVersion"] == "apps/v1"}
        _drop_missing_capability(self.workloads["DaemonSet"])
        if self.version.startswith("1.17."):
            _satisfy_debians_bpftool(self.workloads["DaemonSet"])
        for found in objects:
            if found not in self.custom:
                self.api.apply(found)
        self._removable = list(self.workloads.values())
        outcome = self._outcome([self._selector("agent"), self._selector("operator")])
        if outcome.ready:
            self._removable += [self.api.apply(found) for found in self.custom]
        return outcome

    def uninstall(self):
        while self._removable:
            self.api.delete(self.api.path_of(self._removable.pop()), propagationPolicy="Background")

        def pods_are_gone():
            return not self.api.request("DELETE", path("pods"), {"gracePeriodSeconds": 1})["items"]

        wait_for("the last case's pods to end", pods_are_gone)

    def start_alone(self, program, options):
        """After an `install`, start only the agent's or the operator's container, once, on this ConfigMap data."""
        self.uninstall()
        self.api.patch(
            path("configmaps", self.names.cilium.config_map),
            [{"op": "replace", "path": "/data", "value": options}],
            "json",
        )
        template = copy.deepcopy(
            self.workloads["DaemonSet" if program == "agent" else "Deployment"]["spec"]["template"]
        )
        spec = template["spec"] | {"initContainers": [], "restartPolicy": "Never", "nodeName": self.node.name}
        metadata = {"generateName": f"{program}-", "labels": {"alone": program}}
        self.api.create(path("pods"), {"metadata": metadata, "spec": spec})
        return self._outcome([f"alone={program}"])

    def ask_agent(self, *command):
        return json.loads(self._in_the_agent("cilium-dbg", *command, "-ojson"))

    def agents_keys(self):
        return self._in_the_agent("ls", "/first-settings/config").split()

    def log(self, program):
        return log_of(self.api, self._pod(program))

    def _in_the_agent(self, *command):
        return self.api.kubectl(
            "exec", "-n", constants.NAMESPACE, self._pod("agent")["metadata"]["name"], "--", *command
        )

    def _pod(self, program):
        return self.api.items(path("pods"), self._selector(program))[0]

    def _selector(self, program):
        names = self.names.cilium
        return selector_of(names.agent_selector if program == "agent" else names.operator_selector)

    def _outcome(self, selectors):
        def settled():
            pods = [pod for selector in selectors for pod in self.api.items(path("pods"), selector)]
            for pod in pods:
                for status in container_statuses(pod):
                    ended = status["state"].get("terminated") or status["lastState"].get("terminated")
                    if ended and (ended["exitCode"] or status in pod["status"]["containerStatuses"]):
                        return Outcome(False, self._first_log(pod, status["name"]) or str(ended))
            return len(pods) == len(selectors) and all(map(is_ready, pods)) and Outcome(True, "")

        return wait_for(f"Cilium {self.version} to start or stop", settled, timeout=300)

    def _first_log(self, pod, container):
        # From the node, since the API's `previous` log races with the restart.
        folder = f"/var/log/pods/{constants.NAMESPACE}_{pod['metadata']['name']}_{pod['metadata']['uid']}/{container}"
        return self.node.run("sh", "-c", f"cut -d' ' -f4- {folder}/*.log || true")


def _drop_missing_capability(daemon_set):
    """No container can be given a capability that the machine withholds. The agent needs this one before Linux 5.11."""
    bounding = Path("/proc/self/status").read_text().partition("CapBnd:")[2].split()[0]
    if not int(bounding, 16) >> _CAP_SYS_RESOURCE & 1:
        spec = daemon_set["spec"]["template"]["spec"]
        for container in spec["initContainers"] + spec["containers"]:
            with contextlib.suppress(KeyError, ValueError):
                container["securityContext"]["capabilities"]["add"].remove("SYS_RESOURCE")


def _satisfy_debians_bpftool(daemon_set):
    """It asks for these two by name, though the agent's SYS_ADMIN includes them. Cilium's image has its own bpftool."""
    with contextlib.suppress(KeyError):
        agent = daemon_set["spec"]["template"]["spec"]["containers"][0]
        agent["securityContext"]["capabilities"]["add"] += ["BPF", "PERFMON"]


@contextlib.contextmanager
def rig(directory, version):
    options = {
        "service_cidrs": ("10.3.0.0/16", "fd00:3::/112"),
        "kubelet_flags": ["--node-ip=10.99.0.11,fd00:99::11"],
        # The kubelet would otherwise mount a ConfigMap as it was a moment ago.
        "kubelet_config": {"configMapAndSecretChangeDetectionStrategy": "Get"},
    }
    with RealCluster(directory, nodes=1, bridge_cni=False, audit=True, **options) as cluster:
        yield Rig(cluster, version)


def on_every_version(tmp_path_factory, work):
    """Return {version: future of work(rig)}. A rig mostly waits, so the versions run side by side."""
    for version in VERSIONS:
        programs.build(version)
    with contextlib.ExitStack() as rigs, ThreadPoolExecutor(len(VERSIONS)) as pool:
        return {
            version: pool.submit(work, rigs.enter_context(rig(tmp_path_factory.mktemp("rig"), version)))
            for version in VERSIONS
        }
