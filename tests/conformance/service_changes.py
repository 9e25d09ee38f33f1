"""Services and hand-written EndpointSlices: the awkward cases, and seeded changes to them."""

import itertools
import random
import time

from sandbox.api import path

NAMESPACE = "default"
HTTP = ("http", 8080, "TCP")
CONDITIONS = [
    {},
    {"ready": False},
    {"ready": False, "terminating": True},
    *(
        dict(zip(("ready", "serving", "terminating"), values, strict=True))
        for values in itertools.product((True, False), repeat=3)
    ),
]
ZONES = {"node1": "a", "node2": "b"}
TOPOLOGY_MODE = {"service.kubernetes.io/topology-mode": "Auto"}
OTHER_PROXY = {"service.kubernetes.io/service-proxy-name": "other"}


def service(name, ports=(("http", 80, "TCP"),), labels=None, annotations=None, **spec):
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"namespace": NAMESPACE, "name": name, "labels": labels or {}, "annotations": annotations or {}},
        "spec": {"ports": _ports(ports), **spec},
    }


def endpoint(*addresses, node="node1", hint=None, **conditions):
    place = {"nodeName": node, "zone": ZONES[node]} if node else {}
    hints = {"hints": {"forZones": [{"name": hint}]}} if hint else {}
    return {"addresses": list(addresses), "conditions": conditions, **place, **hints}


def endpoint_slice(name, *endpoints, ports=(HTTP,), kind="IPv4"):
    """The slice `web-1` belongs to the Service `web`."""
    labels = {"kubernetes.io/service-name": name.rpartition("-")[0]}
    return {
        "apiVersion": "discovery.k8s.io/v1",
        "kind": "EndpointSlice",
        "metadata": {"namespace": NAMESPACE, "name": name, "labels": labels},
        "addressType": kind,
        "ports": _ports(ports),
        "endpoints": [endpoint(each) if isinstance(each, str) else each for each in endpoints],
    }


def _ports(ports):
    return [dict(zip(("name", "port", "protocol"), port, strict=True)) for port in ports]


def awkward_cases():
    def everywhere(name, **spec):
        hinted = [endpoint(f"10.22.1.{n}", node=node, hint=zone) for n, (node, zone) in enumerate(ZONES.items(), 1)]
        return [service(name, **spec), endpoint_slice(f"{name}-1", *hinted)]

    return [
        service("every-state"),
        endpoint_slice("every-state-1", *(endpoint(f"10.22.0.{n}", **each) for n, each in enumerate(CONDITIONS, 1))),
        service("draining"),
        endpoint_slice("draining-1", endpoint("10.22.0.20", ready=False, serving=True, terminating=True)),
        service("no-slice"),
        *everywhere("internal-local", internalTrafficPolicy="Local"),
        endpoint_slice("internal-local-2", endpoint("10.22.0.21", node=None)),
        *everywhere("external-local", type="NodePort", externalTrafficPolicy="Local"),
        *everywhere("external-ip", externalIPs=["198.51.100.1"]),
        *everywhere("only-hints"),
        *everywhere("annotated", annotations=TOPOLOGY_MODE),
        *everywhere("close", trafficDistribution="PreferClose"),
        *everywhere("same-zone", trafficDistribution="PreferSameZone"),
        *everywhere("same-node", trafficDistribution="PreferSameNode"),
        *everywhere("other-proxy", labels=OTHER_PROXY),
        *everywhere("headless", clusterIP="None"),
        *everywhere("two-ports"),
        endpoint_slice("two-ports-2", "10.22.0.22", ports=[("http", 9090, "TCP")]),
        service("two-addresses"),
        endpoint_slice("two-addresses-1", endpoint("10.22.0.23", "10.22.0.24")),
        service("unnamed-in-slice"),
        endpoint_slice("unnamed-in-slice-1", "10.22.0.25", ports=[("", 8080, "TCP")]),
        service("unnamed-in-service", ports=[("", 80, "TCP")]),
        endpoint_slice("unnamed-in-service-1", "10.22.0.26"),
        service("misnamed"),
        endpoint_slice("misnamed-1", "10.22.0.27", ports=[("htpp", 8080, "TCP")]),
        service("listed-twice"),
        endpoint_slice("listed-twice-1", "10.22.0.28"),
        endpoint_slice("listed-twice-2", endpoint("10.22.0.28", ready=False, serving=False, terminating=True)),
    ]


class Changes:
    """Changes a pool of Services and their slices at random. Every ready backend stays usable.

    With `keeps_a_slice`, no Service outlives its last slice.
    """

    def __init__(self, api, seed, pool=12, *, keeps_a_slice=False):
        self._api = api
        self._keeps_a_slice = keeps_a_slice
        self._random = random.Random(seed)
        self._pool = pool
        self._slices = {}

    def make_one(self):
        pick = self._random
        number = pick.randrange(self._pool)
        name = f"seeded{number}"
        slices = self._slices.get(name)
        roll = pick.random()
        if slices is None or roll < 0.3:
            self._write_service(name, number)
        elif roll < 0.34:
            self._delete_service(name)
        elif roll < 0.42 and len(slices) > int(self._keeps_a_slice):
            self._api.delete(path("endpointslices", slices.pop(pick.randrange(len(slices))), NAMESPACE))
        else:
            self._write_slice(name, number)

    def _delete_service(self, name):
        slices = [path("endpointslices", each, NAMESPACE) for each in self._slices.pop(name)]
        own = path("services", name, NAMESPACE)
        if self._keeps_a_slice:
            self._api.delete(own)
            time.sleep(1)  # the agent watches the two kinds apart, and must hear of this one first
        for url in slices if self._keeps_a_slice else [*slices, own]:
            self._api.delete(url)

    def _write_service(self, name, number):
        pick = self._random
        kind = pick.choice(["ClusterIP", "ClusterIP", "NodePort", "LoadBalancer"])
        spec = {
            "type": kind,
            "ipFamilyPolicy": "RequireDualStack" if _is_dual_stack(number) else "SingleStack",
            "internalTrafficPolicy": pick.choice(["Cluster", "Cluster", "Cluster", "Local"]),
            "trafficDistribution": pick.choice([None, "PreferClose", "PreferSameZone", "PreferSameNode"]),
            "externalIPs": pick.choice([[], [], [f"198.51.100.{10 + number}"]]),
            "externalTrafficPolicy": None if kind == "ClusterIP" else pick.choice(["Cluster", "Local"]),
        }
        ports = [
            ("http", pick.choice([80, 81]), "TCP"),
            *pick.sample([("dns", 53, "UDP"), ("tcp", 53, "TCP")], pick.randrange(3)),
        ]
        annotations = pick.choice([None, None, TOPOLOGY_MODE])
        self._api.apply(service(name, ports, None, annotations, **{k: v for k, v in spec.items() if v}), force=True)
        if kind == "LoadBalancer":
            ingress = [{"ip": f"203.0.113.{10 + number}", "ipMode": pick.choice(["VIP", "VIP", "Proxy"])}]
            self._api.patch(
                path("services", f"{name}/status", NAMESPACE), {"status": {"loadBalancer": {"ingress": ingress}}}
            )
        self._slices.setdefault(name, [])

    def _write_slice(self, name, number):
        pick = self._random
        part = pick.randrange(3 if _is_dual_stack(number) else 2)
        # Services share backends, as they do in life; the slices of one Service do not.
        prefix, kind = ("fd00:22::", "IPv6") if part == 2 else (f"10.22.{10 + part}.", "IPv4")
        hinted = pick.random() < 0.8
        endpoints = [
            endpoint(
                f"{prefix}{host}",
                node=pick.choice(["node1", "node1", "node2", "node2", None]),
                hint=pick.choice("abc") if hinted else None,
                **(pick.choice(CONDITIONS) if pick.random() < 0.5 else {"ready": True}),
            )
            for host in pick.sample(range(1, 9), pick.randrange(5))
        ]
        ports = [
            ("http", pick.choice([8080, 9090]), "TCP"),
            *pick.sample([("dns", 1053, "UDP"), ("tcp", 1053, "TCP")], pick.randrange(3)),
        ]
        self._api.apply(endpoint_slice(f"{name}-{part}", *endpoints, ports=ports, kind=kind), force=True)
        self._slices[name] = sorted({*self._slices[name], f"{name}-{part}"})


def _is_dual_stack(number):
    return number % 3 == 0
