"""Builders for what the API server, an agent and the kernel print, and a cluster made of them."""

import copy
import dataclasses
import itertools
import json
import re
import time

from eyewall.monitors.runtime.json_stream import JsonStream
from eyewall.monitors.runtime.kube import ApiError
from eyewall.monitors.service_map.agents import Agent, parse_service_list
from eyewall.monitors.service_map.compare import compare_agent
from eyewall.monitors.service_map.services import catalog
from eyewall.monitors.service_map.settings import AgentOptions, Settings
from eyewall.monitors.service_map.sources import SourceError

VERSIONS = [(16, 19), (17, 18), (18, 3), (18, 4), (18, 17), (19, 11), (20, 0), (20, 5)]
IP = "10.3.0.10"
A, B, C = "10.20.0.1", "10.20.1.2", "10.20.2.3"
READY = {"ready": True, "serving": True, "terminating": False}
UNREADY = {"ready": False, "serving": False, "terminating": False}
DRAINING = {"ready": False, "serving": True, "terminating": True}
STOPPING = {"ready": False, "serving": False, "terminating": True}


def service(name="dns", ip=IP, annotations=None, labels=None, status=None, **spec):
    metadata = {"namespace": "ns", "name": name, "annotations": annotations, "labels": labels, "resourceVersion": "1"}
    ports = [{"name": "dns", "port": 53, "protocol": "UDP"}]
    return {"metadata": metadata, "spec": {"clusterIP": ip, "ports": ports, **spec}, "status": status or {}}


def endpoint(ip, conditions=READY, node="node1", zone=None, **more):
    hints = {"zone": zone, "hints": {"forZones": [{"name": zone}]}} if zone else {}
    return {"addresses": [ip], "conditions": conditions, **({"nodeName": node} if node else {}), **hints, **more}


def slice_of(*endpoints, name="dns-1", owner="dns", ports=(("dns", 1053, "UDP"),), kind="IPv4", **metadata):
    return {
        "metadata": {"namespace": "ns", "name": name, "labels": {"kubernetes.io/service-name": owner}, **metadata},
        "addressType": kind,
        "ports": [dict(zip(("name", "port", "protocol"), port, strict=True)) for port in ports],
        "endpoints": [endpoint(each) if isinstance(each, str) else each for each in endpoints] or None,
    }


def row(*backends, ip=IP, port=53, protocol="UDP", target=1053, name="dns", kind="ClusterIP", scope="external", id=7):
    """One entry of the agent's list. A backend is an IP, or an IP and a state, or those and a port."""
    protocols = {"protocol": protocol} if protocol else {}
    listed = [(each,) if isinstance(each, str) else each for each in backends]
    spec = {
        "frontend-address": {"ip": ip, "port": port, "scope": scope, **protocols},
        "flags": {"namespace": "ns", "name": name, "type": kind},
        "backend-addresses": [
            {"ip": each[0], "state": (*each, "active")[1], "port": each[2] if each[2:] else target, **protocols}
            for each in listed
        ]
        or None,
        **({"id": id} if id else {}),
    }
    return {"spec": spec, "status": {"realized": spec}}


def kernel_rows(*backends, frontend=f"{IP}:53/UDP", kind="ClusterIP"):
    """What `bpf lb list` prints for one frontend. None is a slot whose backend is gone."""
    rows = {f"{frontend} (0)": [f"0.0.0.0:0 (7) (0) [{kind}, non-routable] "]}
    for slot, backend in enumerate(backends, 1):
        rows[f"{frontend} ({slot})"] = [f"{backend}:1053/UDP (7) ({slot})" if backend else "backend 15 not found"]
    return rows


def as_chunks(document):
    return [json.dumps(document, indent=2).encode()]


def entries_of(*rows):
    return parse_service_list(JsonStream(as_chunks(rows)), lambda *_: True)


def compare(services, slices, rows, version=(18, 17), zone="", **options):
    """The causes that the comparison finds on node1, by step and address."""
    options = AgentOptions(**options)
    agent = Agent("cilium-1", "node1", version, zone)
    findings = compare_agent(catalog(services, slices, options), entries_of(*rows), agent, options)
    return {(subject.step, subject.address): finding.cause for subject, finding in findings.items()}


def settings(**changes):
    defaults = Settings(
        namespace="kube-system",
        agent_selector="k8s-app=cilium-agent",
        agent_container="cilium-agent",
        services=["ns/dns"],
        all_services=False,
        interval_seconds=30,
        confirm_seconds=0,
        timeout_seconds=10,
        concurrency=4,
        report_labels={"app": "monitor"},
        report_annotation="report",
        command=["list", "kernel"] if changes.get("check_kernel", True) else ["list"],
        check_kernel=True,
        node_name="node1",
        pod_name="monitor-1",
        # With this UID the first sweep is no audit.
        pod_uid="uid-2",
    )
    return dataclasses.replace(defaults, **changes)


def agent_pod(node, created="2020-01-01T00:00:00Z", ready=True, image="quay.io/cilium/cilium:v1.18.17", **metadata):
    return {
        "metadata": {"name": f"cilium-{node}", "creationTimestamp": created, **metadata},
        "spec": {"nodeName": node, "containers": [{"name": "cilium-agent", "image": image}]},
        "status": {"conditions": [{"type": "Ready", "status": str(ready)}]},
    }


def markers(lines):
    return [(marker, fields.get("node") or fields.get("reason")) for marker, fields in lines]


def alarms(lines):
    return [each for each in markers(lines) if each[0] != "API_REQUEST_FAILED"]


def in_turn(*outputs):
    """Prints each output once, and the last from then on."""
    return itertools.chain(outputs, itertools.repeat(outputs[-1])).__next__


class FakeCluster:
    """Stands in for the monitor's client and for exec. It starts healthy, with two nodes and two backends."""

    def __init__(self):
        self.objects = {
            "pods": [agent_pod("node1"), agent_pod("node2")],
            "services": [service()],
            "endpointslices": [slice_of(A, B, resourceVersion="1")],
            "nodes": [],
        }
        # What each pod's command prints, or raises, or a function that returns either.
        self.output = {
            (node, command): printed
            for node in ("node1", "node2")
            for command, printed in (("list", [row(A, B)]), ("kernel", kernel_rows(A, B)))
        }
        # What the API server's cache holds, once it is stuck.
        self.stale = None
        self.clock_ahead = 0
        self.down = False
        self.requests = []
        # Each list, as its kind, whether it was exact, and its query.
        self.lists = []
        self.events = []
        self.lease = None

    @property
    def report(self):
        return json.loads(self.lease["metadata"]["annotations"]["report"])

    def set_agent(self, node, *backends):
        self.output[node, "list"] = [row(*backends)]
        self.output[node, "kernel"] = kernel_rows(*backends)

    def set_slice(self, *endpoints):
        self.objects["endpointslices"] = [slice_of(*endpoints, resourceVersion=str(len(self.requests) + 2))]

    def learn_addresses(self):
        pass

    def set_nodes(self, nodes):
        self.objects["pods"] = [agent_pod(node) for node in nodes]
        self.output = {}
        for node in nodes:
            self.set_agent(node, A, B)

    def stick_the_cache(self):
        self.stale = copy.deepcopy(self.objects)

    def server_time(self):
        return time.time() + self.clock_ahead

    def items(self, path, **query):
        return self._list(self.objects, path, True, query)

    def cached(self, path, **query):
        return self._list(self.stale or self.objects, path, False, query)

    def _list(self, objects, path, exact, query):
        self._count(path)
        kind = path.rpartition("/")[2]
        self.lists.append((kind, exact, query))
        found = objects[kind]
        if wanted := re.fullmatch(r"(metadata|spec)\.(\w+)=(.+)", query.get("fieldSelector", "")):
            found = [each for each in found if each[wanted[1]][wanted[2]] == wanted[3]]
        return iter(found)

    def create(self, path, body):
        self._count(path)
        self.events.append((body["reason"], body["involvedObject"]["name"], body["message"]))

    def patch(self, path, body, kind, **query):
        self._count(path)
        self.lease = body

    def run_in_pod(self, client, pod_path, container, command, deadline):
        self.requests.append(f"{pod_path}/exec")
        if self.down:
            raise SourceError("exec failed: connection refused")
        for listing in command:
            printed = self.output[pod_path.rpartition("cilium-")[2], listing]
            printed = printed() if callable(printed) else printed
            if isinstance(printed, Exception):
                raise printed
            yield from [printed] if isinstance(printed, bytes) else as_chunks(printed)

    def read_socket(self, path, deadline):
        printed = self.output["node1", "list"]
        if isinstance(printed, Exception):
            raise printed
        yield from as_chunks(printed)

    def _count(self, path):
        self.requests.append(path)
        if self.down:
            raise ApiError(0, f"no answer from the API server (attempt {len(self.requests)})")
