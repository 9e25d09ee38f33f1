"""A cluster in memory, behind the real client. Its clock is years from this machine's."""

import collections
import datetime
import json
import types
import urllib.parse

from hypothesis import strategies as st

from eyewall.cluster.session import Answer
from eyewall.config import ClusterConfig, constants
from eyewall.config.names import TYPHOON, selector_of

NOW = datetime.datetime(2001, 2, 3, 4, 5, 6, tzinfo=datetime.UTC)
TYPE = "ServiceDomainNameResolutionReady"
DEGRADED = "ServiceDomainNameResolutionDegraded"
SETTINGS = {"condition_type": TYPE, "stale_threshold_seconds": 60}
DEFAULTS = ClusterConfig()
KUBERNETES = f"v{DEFAULTS.kubernetes_version}"

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "state", "error"]), inner),
    max_leaves=4,
)


def stamp(age=0):
    return (NOW - datetime.timedelta(seconds=age)).isoformat()


def written(age, manager="eyewall-monitor"):
    return {"managedFields": [{"manager": manager, "time": stamp(age)}]}


def lease(annotation, age=0, ahead=0, **fields):
    """The API server stored it `age` seconds ago. The writer's clock is `ahead` of the server's."""
    report = {"format": 1, "time": stamp(age - ahead), "validSeconds": 100, **fields}
    metadata = {"annotations": {annotation: json.dumps(report)}, **written(age)}
    return {"metadata": metadata, "spec": {"renewTime": stamp(age - ahead)}}


def dns_lease(**fields):
    counts = {"nodes": 2, "failing": 0, "degraded": 0, "unknown": 0}
    condition = {"type": TYPE, "status": "True", "reason": TYPE, "message": "Ready nodes: 2"}
    return lease(constants.DNS_VERDICT_ANNOTATION, **counts | condition | fields)


def heartbeat(name, age=0, ahead=0, **fields):
    said = {"dns": "ok", "error": "", "stopping": False, "paths": {"error": "", "losses": []}} | fields
    found = lease(constants.DNS_HEARTBEAT_ANNOTATION, age, ahead, **said)
    found["spec"]["holderIdentity"] = name
    return found


def probing(*findings, names=("a", "b"), error=None, **counts):
    """A cluster whose detectors probe paths, and write their conditions seldom."""
    listed = collections.Counter(each["kind"] for each in findings)
    paths = {"nodes": len(names), "error": error, "counts": dict(listed) | counts, "findings": findings}
    return healthy(names) | {
        "nodes": [node(name, age=400) for name in names],
        "heartbeats": [heartbeat(name) for name in names],
        TYPHOON.dns_detector.name: daemon_set(TYPHOON.dns_detector.name, settings=SETTINGS | {"path_port": 8473}),
        TYPHOON.dns_detector.lease: dns_lease(paths=paths),
    }


def finding(kind, node, message, peer=""):
    return {"kind": kind, "family": "IPv4", "node": node, "peer": peer, "message": message}


def map_lease(b=None, **fields):
    nodes = {"a": {"state": "ok"}, "b": b or {"state": "ok"}}
    return lease(constants.SERVICE_MAP_REPORT_ANNOTATION, **{"kernelChecked": True, "nodes": nodes} | fields)


def node(name, status="True", *, ready="True", age=0, ahead=0, reason="", message="", kubelet=KUBERNETES):
    conditions = [{"type": "Ready", "status": ready}]
    if status:
        ours = {"type": TYPE, "status": status, "reason": reason, "message": message}
        conditions.append(ours | {"lastHeartbeatTime": stamp(age - ahead)})
    state = {"conditions": conditions, "nodeInfo": {"kubeletVersion": kubelet}}
    return {"metadata": {"name": name, **written(age)}, "spec": {}, "status": state}


def daemon_set(name, selector=None, settings=SETTINGS, **pod):
    """Its pods are the cluster's list `NAME pods`."""
    containers = [{"name": "main", "image": "x", "env": [{"name": "SETTINGS", "value": json.dumps(settings)}]}]
    template = {"spec": {"containers": containers, **pod}}
    spec = {"selector": {"matchLabels": selector or {"of": name}}, "template": template}
    return {"metadata": {"name": name}, "spec": spec, "status": {"desiredNumberScheduled": 2, "numberReady": 2}}


def deployment(name, ready=2, wanted=2):
    spec = daemon_set(name)["spec"] | {"replicas": wanted}
    return {"metadata": {"name": name}, "spec": spec, "status": {"readyReplicas": ready} if ready else {}}


def pod(name, on, image, ready="True", **status):
    status["conditions"] = [{"type": "Ready", "status": ready}]
    spec = {"nodeName": on, "containers": [{"name": "main", "image": image}]}
    return {"metadata": {"name": f"{name}-{on}"}, "spec": spec, "status": status}


def agent(on, ready="True", **status):
    return pod("cilium", on, DEFAULTS.image("cilium_agent"), ready, **status)


def with_envoy(*pods):
    return {"cilium-envoy": daemon_set("cilium-envoy"), "cilium-envoy pods": pods}


def healthy(names=("a", "b")):
    """Objects by name, and lists: `nodes`, `NAME pods`, the service-map monitor's `reports`, and `heartbeats`."""
    found = {
        "version": {"gitVersion": KUBERNETES},
        "nodes": [node(name) for name in names],
        "reports": [map_lease(nodes={name: {"state": "ok"} for name in names})],
        TYPHOON.dns_detector.name: daemon_set(TYPHOON.dns_detector.name),
        TYPHOON.dns_detector.lease: dns_lease(),
    }
    for name, image in (("cilium", "cilium_agent"), ("kube-proxy", "kube_proxy")):
        found |= {name: daemon_set(name), f"{name} pods": [pod(name, on, DEFAULTS.image(image)) for on in names]}
    for name, image in (("coredns", "coredns"), ("cilium-operator", "cilium_operator")):
        found |= {name: deployment(name), f"{name} pods": [pod(name, on, DEFAULTS.image(image)) for on in names[:2]]}
    return found


class Server:
    """Healthy, until `changes` replace some objects or lists. A number in their place is the status of a refusal."""

    access = types.SimpleNamespace(context="prod", server="https://api.example.com:6443", unsupported_login="")
    has_expired = False

    def __init__(self, changes):
        self.objects, self.asked = healthy() | changes, []

    def send(self, _method, url, *_, stream=False):
        self.asked.append(url)
        parts = urllib.parse.urlsplit(url)
        last, selector = parts.path.rpartition("/")[2], dict(urllib.parse.parse_qsl(parts.query)).get("labelSelector")
        if last == "pods":
            # The search for orphans needs a server that applies selectors, so the engine's tests cover it.
            found = self.objects.get(f"{selector.removeprefix('of=')} pods", [])
        elif last == "leases":
            is_for_reports = selector == selector_of(TYPHOON.service_map.selector)
            found = self.objects.get("reports" if is_for_reports else "heartbeats", [])
        else:
            found = self.objects.get(last, [] if last == "daemonsets" else None)
        if isinstance(found, Exception):
            raise found
        if found is None or isinstance(found, int):
            return Answer(found or 404, b"{}", 0, NOW)
        content = json.dumps(found if isinstance(found, dict) else {"items": found}).encode()
        return Answer(200, content, 0, NOW, iter([content]) if stream else None)

    def close(self):
        pass


def row(table, name, columns=("AGENT", "DNS", "DRIFT")):
    """Those columns of a node's row in the table of `--all`, and its causes."""
    lines = table.splitlines()
    headings = next(line for line in lines if line.startswith("NODE ")).split()
    cells = next(line for line in lines if line.startswith(f"{name} ")).split(None, len(headings) - 1)
    return " ".join(cells[headings.index(column)] for column in (*columns, "CAUSE"))
