"""A real etcd, API server, controller manager and scheduler, which any user can start."""

import base64
import ipaddress
import json
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Self

import yaml

from sandbox import SandboxError
from sandbox.api import UNAVAILABLE, Json, KubeApi, path
from sandbox.certificates import Authority, write_private
from sandbox.network import LOOPBACK, Network, free_port
from sandbox.processes import Process, clean_environment
from sandbox.toolchain import program
from sandbox.waiting import wait_for

CONTEXT = "sandbox"

# Socket files in the cluster's private folder, since this etcd asks for no credentials. etcd insists on a port.
_ETCD_CLIENTS = "unix://etcd-clients:0"
_ETCD_PEERS = "unix://etcd-peers:0"


@dataclass
class ControlPlane:
    """Use it as a context manager. Logs, keys and data go to `directory`."""

    directory: Path
    _: KW_ONLY
    network: Network = LOOPBACK
    service_cidrs: Sequence[str] = ("10.3.0.0/16",)
    audit: bool = False
    """Record every request of a ServiceAccount, for `audit_events`."""
    extra_sans: Sequence[str] = ()
    real_nodes: bool = False
    """Expect heartbeats, and taint nodes by their conditions. Simulated nodes set their own taints."""
    controllers: bool = True
    """False leaves out the controller manager and scheduler, where storing objects is enough."""
    apiserver_flags: Sequence[str] = ()
    controller_flags: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.directory = self.directory.resolve()
        self.directory.mkdir(parents=True, exist_ok=True)
        self.directory.chmod(0o700)
        self.host = self.network.address
        self.port = free_port(self.network)
        self.url = f"https://[{self.host}]:{self.port}" if ":" in self.host else f"https://{self.host}:{self.port}"
        self.authority = Authority()
        self.ca_file = self.directory / "ca.crt"
        self.ca_file.write_bytes(self.authority.certificate)
        self.kubeconfig = self.write_kubeconfig(self.directory / "kubeconfig")
        self.api = KubeApi(self.kubeconfig, self.network)
        self._processes: dict[str, Process] = {}

    def __enter__(self) -> Self:
        try:
            self._write_keys()
            self._start_etcd()
            self.start_apiserver()
            if self.controllers:
                self._start_controllers()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        while self._processes:
            self._processes.popitem()[1].kill()

    def start_apiserver(self) -> None:
        try:
            self._start_apiserver()
        except SandboxError as failure:
            # A start-up hook has a minute, which an overloaded machine can miss. A kubelet would try again too.
            if "PostStartHook" not in str(failure):
                raise
            self.stop_apiserver()
            self._start_apiserver()

    def _start_apiserver(self) -> None:
        flags = [
            f"--etcd-servers={_ETCD_CLIENTS}",
            f"--bind-address={self.host}",
            f"--advertise-address={self.host}",
            f"--secure-port={self.port}",
            "--tls-cert-file=apiserver.crt",
            "--tls-private-key-file=apiserver.key",
            "--client-ca-file=ca.crt",
            "--kubelet-client-certificate=kubelet-client.crt",
            "--kubelet-client-key=kubelet-client.key",
            "--kubelet-preferred-address-types=InternalIP",
            "--service-account-key-file=service-account.key",
            "--service-account-signing-key-file=service-account.key",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-cluster-ip-range={','.join(self.service_cidrs)}",
            "--authorization-mode=Node,RBAC",
            "--enable-admission-plugins=NodeRestriction",
            "--allow-privileged=true",
        ]
        if ipaddress.ip_address(self.host).is_loopback:
            flags.append("--endpoint-reconciler-type=none")  # Endpoints may not hold a loopback address.
        if not self.real_nodes:
            flags.append("--disable-admission-plugins=TaintNodesByCondition")
        if self.audit:
            rule = {"level": "Metadata", "userGroups": ["system:serviceaccounts"]}
            policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [rule]}
            (self.directory / "audit-policy.json").write_text(json.dumps(policy))
            flags += ["--audit-policy-file=audit-policy.json", "--audit-log-path=audit.log"]
        self._start("kube-apiserver", *flags, *self.apiserver_flags)
        self._await("the API server", "/readyz")
        self._await("the system namespaces", path("namespaces", "kube-system"))

    def stop_apiserver(self) -> None:
        self._processes.pop("kube-apiserver").kill()

    def write_kubeconfig(
        self,
        file: Path,
        *,
        user: str = "admin",
        groups: Sequence[str] = ("system:masters",),
        server: str | None = None,
    ) -> Path:
        """Write a kubeconfig with a new client certificate."""
        pair = self.authority.client(user, groups)
        credentials = {"client-certificate-data": _encoded(pair.certificate), "client-key-data": _encoded(pair.key)}
        return self._write_kubeconfig(file, credentials, server or self.url)

    def token_kubeconfig(self, file: Path, namespace: str, service_account: str) -> Path:
        """Write a kubeconfig that has the rights of a ServiceAccount."""
        issued = self.api.create(path("serviceaccounts", f"{service_account}/token", namespace), {"spec": {}})
        return self._write_kubeconfig(file, {"token": issued["status"]["token"]}, self.url)

    def audit_events(self) -> list[Json]:
        """One event for each request of a ServiceAccount, as it was answered. A watch counts when it starts."""
        complete_lines = (self.directory / "audit.log").read_text().split("\n")[:-1]
        answers: dict[str, Json] = {}
        for event in map(json.loads, complete_lines):
            if event["stage"] != "RequestReceived":
                answers.setdefault(event["auditID"], event)
        return list(answers.values())

    def _write_kubeconfig(self, file: Path, credentials: dict[str, str], server: str) -> Path:
        cluster = {"server": server, "certificate-authority-data": _encoded(self.authority.certificate)}
        content = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": CONTEXT,
            "clusters": [{"name": CONTEXT, "cluster": cluster}],
            "users": [{"name": CONTEXT, "user": credentials}],
            "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": CONTEXT}}],
        }
        write_private(file, yaml.safe_dump(content).encode())
        return file

    def _write_keys(self) -> None:
        service_addresses = [str(ipaddress.ip_network(cidr)[1]) for cidr in self.service_cidrs]
        names = ["localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc"]
        hosts = {self.host, "127.0.0.1", "::1", *service_addresses, *names, *self.extra_sans}
        self.authority.server(sorted(hosts)).write(self.directory / "apiserver")
        self.authority.client("kube-apiserver", ["system:masters"]).write(self.directory / "kubelet-client")
        self.authority.client("service-account").write(self.directory / "service-account")

    def _start_etcd(self) -> None:
        self._start(
            "etcd",
            "--data-dir=etcd",
            "--logger=zap",
            f"--listen-client-urls={_ETCD_CLIENTS}",
            f"--advertise-client-urls={_ETCD_CLIENTS}",
            f"--listen-peer-urls={_ETCD_PEERS}",
            f"--initial-advertise-peer-urls={_ETCD_PEERS}",
            f"--initial-cluster=default={_ETCD_PEERS}",
            "--enable-grpc-gateway=false",
            "--unsafe-no-fsync",
        )

    def _start_controllers(self) -> None:
        alone = ("--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false")
        self._start(
            "kube-controller-manager",
            *alone,
            "--service-account-private-key-file=service-account.key",
            "--root-ca-file=ca.crt",
            f"--flex-volume-plugin-dir={self.directory / 'volume-plugins'}",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
            "--feature-gates=WatchListClient=false",  # etcd 3.4 cannot stream lists.
            "--controllers=*" if self.real_nodes else "--controllers=*,-node-lifecycle-controller",
            *self.controller_flags,
        )
        self._start("kube-scheduler", *alone)
        for namespace in ("default", "kube-system"):
            self._await("the controllers", path("serviceaccounts", "default", namespace))

    def _start(self, name: str, *flags: str) -> None:
        self._processes[name] = Process(
            [program(name), *flags],
            cwd=self.directory,
            log=self.directory / f"{name}.log",
            env=clean_environment(self.directory),
            network=self.network,
        )

    def _await(self, what: str, url: str) -> None:
        def answers() -> bool:
            for process in self._processes.values():
                process.require_running()
            try:
                return bool(self.api.get(url))
            except UNAVAILABLE:
                return False

        wait_for(f"{what} (logs in {self.directory})", answers, timeout=300)


def _encoded(content: bytes) -> str:
    return base64.b64encode(content).decode()
