"""One sweep of the service-map monitor against a real API server, with every exec answered from memory.

The argument is the share of agents, in percent, that have lost the DNS Service's backend.
"""

import dataclasses
import os
import sys
from collections.abc import Iterator

from benchmarks.support.service_lists import SampleService, agent_json, kernel_json
from eyewall.monitors.runtime.kube import Client
from eyewall.monitors.service_map import look
from eyewall.monitors.service_map.main import Monitor
from eyewall.monitors.service_map.settings import Settings


def _dns_service(client: Client, settings: Settings) -> SampleService:
    namespace, name = settings.services[0].split("/")
    named = f"metadata.name={name}"
    (service,) = client.items(f"/api/v1/namespaces/{namespace}/services", fieldSelector=named)
    (backends,) = client.items(f"/apis/discovery.k8s.io/v1/namespaces/{namespace}/endpointslices", fieldSelector=named)
    spec, endpoints = service["spec"], backends["endpoints"]
    ports = [(port["name"], port["port"], port["protocol"]) for port in spec["ports"]]
    return SampleService(namespace, name, spec["clusterIP"], ports, [each["addresses"][0] for each in endpoints])


def main() -> None:
    client = Client.in_cluster()
    settings = dataclasses.replace(Settings.from_environment(os.environ), confirm_seconds=0)
    service = _dns_service(client, settings)
    right, stale = (
        (agent_json([s]) + kernel_json([s])).encode() for s in (service, dataclasses.replace(service, backends=[]))
    )
    agents = client.cached(f"/api/v1/namespaces/{settings.namespace}/pods", labelSelector=settings.agent_selector)
    pods = [agent["metadata"]["name"] for agent in agents]
    drifting = set(pods[: len(pods) * int(sys.argv[1]) // 100])

    def run_in_pod(_: Client, pod_path: str, *__: object) -> Iterator[bytes]:
        yield stale if pod_path.rpartition("/")[2] in drifting else right

    vars(look)["run_in_pod"] = run_in_pod
    Monitor(client, settings).run_once()


if __name__ == "__main__":
    main()
