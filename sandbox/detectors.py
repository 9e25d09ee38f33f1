"""DNS detectors as plain processes, beside a real API server and CoreDNS in one network namespace. Needs root.

Each runs the shipped bundle with the rendered settings and rights. With no kubelet or kube-proxy involved, this is
cheap enough to measure and works over IPv6 alone. Each has a pod address of its own on the namespace's loopback
interface. A second CoreDNS stands in for the Service address.
"""

import contextlib
import ipaddress
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, cast

from eyewall import testing
from eyewall.components import DnsDetector
from eyewall.components.monitors.dns_detector import workload
from eyewall.config import ClusterConfig, DnsDetectorSettingsDict, addresses, constants
from eyewall.config.names import TYPHOON
from sandbox.api import ApiError, Json, KubeApi, path
from sandbox.control_plane import CONTEXT, ControlPlane
from sandbox.nodes.namespaces import NetworkNamespace
from sandbox.nodes.node import ENVIRONMENT
from sandbox.processes import Process, run
from sandbox.toolchain import program
from sandbox.waiting import wait_for

# The API server's address, the pod range and the Service range.
_ADDRESSES = {4: ("10.99.0.1", "10.20.0.0/14", "10.3.0.0/16"), 6: ("fd00:99::1", "fd00:20::/56", "fd00:3::/112")}
# A pod's interface under VXLAN. Loopback's own 65,536 would make a full-size probe unlike any real one.
POD_MTU = 1450


def install_detector(api: KubeApi, config: ClusterConfig) -> Json:
    """Apply the detector's objects, and return its DaemonSet."""
    manifests = testing.record(lambda: DnsDetector("dns", config)).objects.values()
    applied = {manifest["kind"]: api.apply(manifest) for manifest in manifests}
    return applied["DaemonSet"]


def add_node(api: KubeApi, name: str, *, ready: bool = True, **status: object) -> None:
    metadata = {"name": name, "labels": {"kubernetes.io/os": "linux"}}
    conditions = [{"type": "Ready", "status": str(ready)}]
    api.create(path("nodes"), {"metadata": metadata, "status": {"conditions": conditions, **status}})


def pod_name(node: str) -> str:
    return f"detector-{node}"


def pod_token(api: KubeApi, node: str) -> str:
    """The token that the kubelet would give a detector on `node`, bound to a pod that never runs."""
    spec = {
        "nodeName": node,
        "serviceAccountName": TYPHOON.dns_detector.name,
        "containers": [{"name": "a", "image": "a"}],
    }
    pod = api.create(path("pods"), {"metadata": {"name": pod_name(node)}, "spec": spec})
    request = {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": pod["metadata"]["name"]}}}
    return str(api.create(path("serviceaccounts", f"{TYPHOON.dns_detector.name}/token"), request)["status"]["token"])


def node_condition(api: KubeApi, node: str, condition_type: str) -> Json:
    conditions = api.get(path("nodes", node))["status"]["conditions"]
    return next((condition for condition in conditions if condition["type"] == condition_type), {})


def published_verdict(api: KubeApi) -> Json:
    annotations = api.get(path("leases", TYPHOON.dns_detector.lease))["metadata"].get("annotations", {})
    return dict(json.loads(annotations.get(constants.DNS_VERDICT_ANNOTATION, "{}")))


class DetectorRig:
    """A `Network`, and a context manager. `dns` holds the settings under `monitors.dns`."""

    def __init__(self, directory: Path, *, family: int = 4, dns: Mapping[str, Any] = {}) -> None:
        self.directory = directory
        self.address, pods, services = _ADDRESSES[family]
        self.config = ClusterConfig(
            apiserver={"host": self.address},
            networking="none",
            podCidr=pods,
            serviceCidr=services,
            monitors={"dns": cast(DnsDetectorSettingsDict, dns)},
        )
        self.detectors: dict[str, Process] = {}
        self.metrics_urls: dict[str, str] = {}
        self.pod_addresses: dict[str, str] = {}
        self._pod_range = ipaddress.ip_network(pods)
        self._coredns_address = str(self._pod_range[2])

    def __enter__(self) -> Self:
        coredns = program("coredns")
        self._cleanup = contextlib.ExitStack()
        with self._cleanup:
            self._namespace = NetworkNamespace.create()
            self._cleanup.callback(self._namespace.close)
            own = (self.address, self._coredns_address, self.config.dns_service_ip)
            self.ip(f"link set lo up mtu {POD_MTU}", *(f"addr add {address} dev lo" for address in own))
            services = [str(self.config.service_cidr[0])]
            self.plane = ControlPlane(
                self.directory / "plane", network=self, service_cidrs=services, controllers=False, audit=True
            )
            self.api = self._cleanup.enter_context(self.plane).api
            self._declare_dns_service()
            self.service = self._start_coredns(coredns, "service", str(self.config.dns_service_ip))
            self._start_coredns(coredns, "pod", self._coredns_address)
            self._daemon_set = install_detector(self.api, self.config)
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def entered(self) -> contextlib.AbstractContextManager[None]:
        return self._namespace.entered()

    def ip(self, *commands: str) -> None:
        """Run commands of `ip` in the namespace."""
        run(["ip", "-batch", "-"], stdin="\n".join(commands), env=ENVIRONMENT, network=self)

    def add_detector(self, node: str) -> None:
        """Start a detector, and add its Node unless that exists."""
        folder = self.directory / node
        folder.mkdir()
        if not self.api.find(path("nodes", node)):
            add_node(self.api, node)
        address = self.pod_addresses[node] = str(self._pod_range[10 + len(self.detectors)])
        self.ip(f"addr add {address} dev lo")
        (folder / "token").write_text(pod_token(self.api, node))
        (folder / "ca.crt").write_bytes(self.plane.ca_file.read_bytes())
        search = "kube-system.svc.cluster.local svc.cluster.local cluster.local"
        resolv_conf = f"search {search}\nnameserver {self.config.dns_service_ip}\noptions ndots:5\n"
        (folder / "resolv.conf").write_text(resolv_conf)
        container = self._daemon_set["spec"]["template"]["spec"]["containers"][0]
        port = TYPHOON.dns_detector.port + len(self.detectors)
        env = {variable["name"]: variable.get("value", "") for variable in container["env"]} | {
            "NODE_NAME": node,
            "POD_NAMESPACE": constants.NAMESPACE,
            "POD_NAME": pod_name(node),
            "POD_UID": self.api.get(path("pods", pod_name(node)))["metadata"]["uid"],
            "POD_IPS": address,
            "PORT": str(port),
            # Nothing routes the API server's Service here, so the detector has to use the direct address.
            "KUBERNETES_SERVICE_HOST": str(self.config.service_cidr[0][1]),
            "KUBERNETES_SERVICE_PORT": "443",
            "APISERVER_HOST": self.address,
            "APISERVER_PORT": str(self.plane.port),
            "SERVICE_ACCOUNT_DIR": str(folder),
            "MEMORY_DIR": str(folder),
            "RESOLV_CONF": str(folder / "resolv.conf"),
        }
        command = [sys.executable, *container["command"][1:-1], workload.code().write(folder)]
        self.detectors[node] = self._start(command, folder / "log", env)
        self.metrics_urls[node] = f"http://{addresses.join_host_port(address, port)}/metrics"

    def condition(self, node: str) -> Json:
        self.detectors[node].require_running()
        return node_condition(self.api, node, self.config.monitors.dns.condition_type)

    def _declare_dns_service(self) -> None:
        ports = [{"name": "dns", "port": constants.DNS_PORT, "protocol": "UDP"}]
        spec = {"clusterIP": str(self.config.dns_service_ip), "ports": ports}

        def created() -> Json | None:
            # A new API server refuses addresses until it has set up its Service range.
            with contextlib.suppress(ApiError):
                return self.api.create(path("services"), {"metadata": {"name": TYPHOON.coredns.name}, "spec": spec})
            return None

        wait_for("the DNS Service", created)
        endpoint_slice = {
            "metadata": {"name": TYPHOON.coredns.name, "labels": {"kubernetes.io/service-name": TYPHOON.coredns.name}},
            "addressType": f"IPv{self.config.families[0]}",
            "ports": ports,
            "endpoints": [{"addresses": [self._coredns_address]}],
        }
        self.api.create(path("endpointslices"), endpoint_slice)

    def _start_coredns(self, coredns: Path, name: str, address: str) -> Process:
        corefile = self.directory / f"Corefile.{name}"
        kubernetes = f"kubernetes cluster.local {{\n kubeconfig {self.plane.kubeconfig} {CONTEXT}\n }}"
        corefile.write_text(f".:{constants.DNS_PORT} {{\n bind {address}\n {kubernetes}\n}}\n")
        return self._start([coredns, "-conf", corefile], self.directory / f"{name}.log", ENVIRONMENT)

    def _start(self, command: list[Any], log: Path, env: Mapping[str, str]) -> Process:
        process = Process(command, cwd=self.directory, log=log, env=env, network=self)
        self._cleanup.callback(process.kill)
        return process
