"""A healthy cluster's Services, as the API server, an agent and the kernel print them."""

import ipaddress
import json
from collections.abc import Sequence
from dataclasses import dataclass

from sandbox.api import Json


@dataclass(frozen=True)
class SampleService:
    namespace: str
    name: str
    ip: str
    # Name, number and protocol. The backends listen on the same numbers.
    ports: Sequence[tuple[str, int, str]]
    backends: Sequence[str]

    def manifest(self) -> Json:
        metadata = {"namespace": self.namespace, "name": self.name}
        spec = {"clusterIP": self.ip, "ports": self._ports()}
        return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}

    def endpoint_slice(self) -> Json:
        labels = {"kubernetes.io/service-name": self.name}
        conditions = {"ready": True, "serving": True, "terminating": False}
        return {
            "apiVersion": "discovery.k8s.io/v1",
            "kind": "EndpointSlice",
            "metadata": {"namespace": self.namespace, "name": f"{self.name}-1", "labels": labels},
            "addressType": "IPv4",
            "ports": self._ports(),
            "endpoints": [{"addresses": [ip], "conditions": conditions, "nodeName": "node1"} for ip in self.backends],
        }

    def _ports(self) -> list[Json]:
        return [{"name": name, "port": port, "protocol": protocol} for name, port, protocol in self.ports]


def ordinary_services(count: int, backends: int = 3) -> list[SampleService]:
    first_service, first_pod = ipaddress.ip_address("10.3.1.0"), ipaddress.ip_address("10.20.1.0")
    return [
        SampleService(
            "default",
            f"application-{number}",
            str(first_service + number),
            [("http", 8080, "TCP")],
            [str(first_pod + number * backends + each) for each in range(backends)],
        )
        for number in range(count)
    ]


def _frontends(services: Sequence[SampleService]) -> enumerate[tuple[SampleService, int, str]]:
    return enumerate(((each, port, protocol) for each in services for _, port, protocol in each.ports), 1)


def agent_json(services: Sequence[SampleService]) -> str:
    """`cilium-dbg service list -o json`"""
    policies = dict.fromkeys(("extTrafficPolicy", "intTrafficPolicy", "trafficPolicy"), "Cluster")
    state = {"nodeName": "node1", "preferred": True, "state": "active", "weight": 100}
    specs = (
        {
            "backend-addresses": [{"ip": ip, "port": port, "protocol": protocol, **state} for ip in each.backends],
            "flags": {"name": each.name, "namespace": each.namespace, "type": "ClusterIP", **policies},
            "frontend-address": {"ip": each.ip, "port": port, "protocol": protocol, "scope": "external"},
            "id": number,
        }
        for number, (each, port, protocol) in _frontends(services)
    )
    return json.dumps([{"spec": spec, "status": {"realized": spec}} for spec in specs], indent=2)


def agent_table(services: Sequence[SampleService]) -> str:
    """`cilium-dbg service list`"""
    lines = [f"{'ID':<5}{'Frontend':<24}{'Service Type':<15}Backend"]
    for number, (each, port, protocol) in _frontends(services):
        start = f"{number:<5}{f'{each.ip}:{port}/{protocol}':<24}{'ClusterIP':<15}"
        for slot, ip in enumerate(each.backends, 1):
            lines.append(f"{start if slot == 1 else '':<44}{slot} => {ip}:{port}/{protocol} (active)")
    return "\n".join(lines) + "\n"


def kernel_json(services: Sequence[SampleService]) -> str:
    """`cilium-dbg bpf lb list -o json`"""
    rows = {}
    for number, (each, port, protocol) in _frontends(services):
        rows[f"{each.ip}:{port}/{protocol} (0)"] = [f"0.0.0.0:0 ({number}) (0) [ClusterIP] "]
        for slot, ip in enumerate(each.backends, 1):
            rows[f"{each.ip}:{port}/{protocol} ({slot})"] = [f"{ip}:{port}/{protocol} ({number}) ({slot})"]
    return json.dumps(rows, indent=2)
