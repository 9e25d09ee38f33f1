"""One healthy sweep over 100 agents: the service-map monitor against the bash script that it replaces.

Both run as pods on real nodes, one after the other, and every exec goes through the API server, a kubelet, containerd
and runc. The agents are stand-ins that print a fixed list. The script is not ours and is not in this repository.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from prometheus_client.parser import text_string_to_metric_families

from benchmarks.support.figures import Figure, report
from benchmarks.support.service_lists import (
    SampleService,
    agent_json,
    agent_table,
    kernel_json,
    ordinary_services,
)
from eyewall import testing
from eyewall.components import ServiceMapMonitor
from eyewall.config import ClusterConfig, constants
from eyewall.config.names import TYPHOON
from sandbox import SandboxError
from sandbox.api import UNAVAILABLE, Json, path
from sandbox.nodes.archive import Image
from sandbox.nodes.cluster import RealCluster
from sandbox.nodes.images import IDLE, in_place
from sandbox.toolchain import program
from sandbox.waiting import wait_for

SCRIPT_VARIABLE = "EYEWALL_BASH_MONITOR"
_SCRIPT_ACCOUNT = "bash-monitor"
_SWEEPS = 3
_PATIENCE_SECONDS = 1800
# One backend, since the script takes a second one for drift.
_DNS = SampleService(
    constants.NAMESPACE,
    "kube-dns",
    "10.3.0.10",
    [("dns", 53, "UDP"), ("dns-tcp", 53, "TCP"), ("metrics", 9153, "TCP")],
    ["10.20.0.53"],
)
_STAND_IN = """\
#!/bin/sh
case "$*" in
  "service list") exec cat /table ;;
  "service list -o json") exec cat /list ;;
  "bpf lb list -o json") exec cat /kernel ;;
esac
exit 1
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    requests: int


def _start_agents(cluster: RealCluster, count: int) -> None:
    services = [_DNS, *ordinary_services(50)]
    listings = {"/table": agent_table(services), "/list": agent_json(services), "/kernel": kernel_json(services)}
    image = Image("stand-in-agent", scripts={"/usr/bin/cilium-dbg": _STAND_IN, **listings}, entrypoint=IDLE, shell=True)
    cluster.load(image)
    cluster.api.apply(_DNS.manifest())
    cluster.api.apply(_DNS.endpoint_slice())
    for number in range(count):
        spec = {
            "nodeName": cluster.nodes[number % len(cluster.nodes)].name,
            "hostNetwork": True,
            "automountServiceAccountToken": False,
            "containers": [{"name": TYPHOON.cilium.agent_container, "image": image.reference}],
        }
        metadata = {"generateName": f"{TYPHOON.cilium.daemon_set}-", "labels": dict(TYPHOON.cilium.agent_selector)}
        cluster.api.create(path("pods"), {"metadata": metadata, "spec": spec})

    def all_ready() -> bool:
        statuses = [pod["status"].get("containerStatuses", [{}])[0] for pod in cluster.api.items(path("pods"))]
        return all(status.get("ready") for status in statuses)

    wait_for(f"{count} agents", all_ready, timeout=_PATIENCE_SECONDS, interval=3)


def _apiserver_env(cluster: RealCluster) -> list[Json]:
    """No kube-proxy runs here."""
    address = {"KUBERNETES_SERVICE_HOST": cluster.plane.host, "KUBERNETES_SERVICE_PORT": str(cluster.plane.port)}
    return [{"name": name, "value": value} for name, value in address.items()]


def _requests_of(cluster: RealCluster, account: str) -> list[Json]:
    return [event for event in cluster.plane.audit_events() if event["user"]["username"].endswith(f":{account}")]


def _our_cost(cluster: RealCluster, agents: int) -> Cost:
    api = cluster.api
    coredns = {"external": True, "serviceName": _DNS.name}
    monitors = {"serviceMap": {"networkPolicy": False, "intervalSeconds": 15, "timeoutSeconds": 60}}
    config = ClusterConfig(**cluster.settings(networking="cilium", coredns=coredns, monitors=monitors))
    manifests = list(testing.record(lambda: ServiceMapMonitor("bench", config)).objects.values())
    for manifest in sorted(manifests, key=lambda each: each["kind"] == "Deployment"):
        if manifest["kind"] == "Deployment":
            manifest["spec"]["template"]["spec"]["containers"][0]["env"] += _apiserver_env(cluster)
        api.apply(manifest)
    selector = f"app.kubernetes.io/name={TYPHOON.service_map.name}"
    (pod,) = (each["metadata"]["name"] for each in wait_for("the monitor", lambda: api.items(path("pods"), selector)))

    def metrics_after(last_sweep: float) -> dict[str, float] | None:
        try:
            text = api.get(path("pods", f"{pod}:{TYPHOON.service_map.port}/proxy/metrics"))
        except UNAVAILABLE:
            return None
        samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
        found = {sample.name.removeprefix("eyewall_service_map_"): sample.value for sample in samples}
        return found if found.get("last_sweep_timestamp_seconds", 0) > last_sweep else None

    # The first sweep only marks the start: its CPU time includes Python's.
    sweeps = [wait_for("a sweep", lambda: metrics_after(0), _PATIENCE_SECONDS, 2)]
    for _ in range(_SWEEPS):
        last = sweeps[-1]["last_sweep_timestamp_seconds"]
        sweeps.append(wait_for("a sweep", lambda: metrics_after(last), _PATIENCE_SECONDS, 2))  # noqa: B023
    if "CILIUM_SERVICE_MAP" in (log := api.get(path("pods", f"{pod}/log"))):
        raise SandboxError(f"The monitor did not find the cluster healthy:\n{log}")
    api.delete(path("deployments", TYPHOON.service_map.name))
    wait_for("the monitor to stop", lambda: not api.items(path("pods"), selector))

    # A sweep ends with its report.
    requests = "".join("|" if e["verb"] == "patch" else "." for e in _requests_of(cluster, TYPHOON.service_map.name))
    counts = [len(sweep) + 1 for sweep in requests.split("|")[:-1]]
    if min(counts) < agents:
        raise SandboxError(f"A sweep left agents out; the requests of each were {counts}.")
    return Cost(
        statistics.median(sweep["sweep_duration_seconds"] for sweep in sweeps),
        (sweeps[-1]["process_cpu_seconds_total"] - sweeps[0]["process_cpu_seconds_total"]) / _SWEEPS,
        max(counts),
    )


def _script_cost(cluster: RealCluster, script: Path) -> Cost:
    api = cluster.api
    for agent in api.items(path("pods")):
        api.patch(path("pods", agent["metadata"]["name"]), {"metadata": {"labels": {"k8s-app": "cilium"}}})
    tools = {
        "/usr/local/bin/kubectl": program("kubectl"),
        **in_place("/usr/bin/bash", "/usr/bin/comm", "/usr/bin/paste"),
    }
    # The script's first sleep follows its first sweep, and this one ends it.
    image = Image("bash-monitor", tools, scripts={"/usr/local/bin/sleep": "#!/bin/sh\nexit 99\n"}, shell=True)
    cluster.load(image)
    metadata = {"name": _SCRIPT_ACCOUNT}
    rules = [
        {"apiGroups": [""], "resources": ["pods", "services"], "verbs": ["get", "list"]},
        {"apiGroups": [""], "resources": ["pods/exec"], "verbs": ["create"]},
        {"apiGroups": ["discovery.k8s.io"], "resources": ["endpointslices"], "verbs": ["get", "list"]},
    ]
    binding = {"roleRef": {"kind": "Role", **metadata}, "subjects": [{"kind": "ServiceAccount", **metadata}]}
    container = {
        "name": "monitor",
        "image": image.reference,
        "command": ["bash", "-c", "time bash /script/monitor.sh; echo status $?"],
        "env": [*_apiserver_env(cluster), {"name": "TIMEFORMAT", "value": "took %R %U %S"}],
        "securityContext": {"readOnlyRootFilesystem": True, "runAsUser": 1000},
        "volumeMounts": [{"name": "script", "mountPath": "/script"}, {"name": "tmp", "mountPath": "/tmp"}],
    }
    volumes = [{"name": "script", "configMap": metadata}, {"name": "tmp", "emptyDir": {}}]
    pod = {
        "serviceAccountName": _SCRIPT_ACCOUNT,
        "restartPolicy": "Never",
        "containers": [container],
        "volumes": volumes,
    }
    objects: dict[str, Json] = {
        "serviceaccounts": {},
        "roles": {"rules": rules},
        "rolebindings": binding,
        "configmaps": {"data": {"monitor.sh": script.read_text()}},
        "pods": {"spec": pod},
    }
    for plural, content in objects.items():
        api.create(path(plural), {"metadata": metadata, **content})

    def ended() -> bool:
        return api.get(path("pods", _SCRIPT_ACCOUNT))["status"]["phase"] in ("Succeeded", "Failed")

    wait_for("the script's sweep", ended, _PATIENCE_SECONDS, 3)
    log = api.get(path("pods", f"{_SCRIPT_ACCOUNT}/log"))
    took = re.search(r"took (\S+) (\S+) (\S+)", log)
    if not took or "status 99" not in log or "CILIUM_SERVICE_MAP" in log:
        raise SandboxError(f"The script did not finish one healthy sweep:\n{log[-2000:]}")
    return Cost(float(took[1]), float(took[2]) + float(took[3]), len(_requests_of(cluster, _SCRIPT_ACCOUNT)))


def figures(agents: int, script: Path | None) -> Iterator[Figure]:
    program("kubectl")  # may download, so it comes first
    with tempfile.TemporaryDirectory() as folder, RealCluster(Path(folder), audit=True) as cluster:
        _start_agents(cluster, agents)
        ours = _our_cost(cluster, agents)
        yield Figure(f"API requests of a sweep over {agents} agents", ours.requests, "requests", at_most=agents + 5)
        yield Figure("a sweep", ours.seconds, "s")
        yield Figure("the monitor's CPU for a sweep", ours.cpu_seconds, "s")
        if script is None:
            print(f"NOT MEASURED: the ratios to the bash script. Set {SCRIPT_VARIABLE} to its path.")
            return
        theirs = _script_cost(cluster, script)
    yield Figure("API requests of the script", theirs.requests, "requests")
    speed, thrift = theirs.seconds / ours.seconds, theirs.cpu_seconds / ours.cpu_seconds
    yield Figure("times faster than the script", speed, "x", at_least=10, detail=f"it takes {theirs.seconds:.1f} s")
    yield Figure(
        "times less CPU than the script", thrift, "x", at_least=30, detail=f"it uses {theirs.cpu_seconds:.1f} s"
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.service_map_sweep", description=__doc__)
    parser.add_argument("--agents", type=int, default=100)
    parser.add_argument(
        "--script", type=Path, default=os.environ.get(SCRIPT_VARIABLE), help=f"the bash monitor; or {SCRIPT_VARIABLE}"
    )
    arguments = parser.parse_args()
    if arguments.script and not arguments.script.is_file():
        parser.error(f"{arguments.script} is not a file")
    if os.geteuid() != 0:
        parser.error("real nodes need root")
    return report(figures(arguments.agents, arguments.script))


if __name__ == "__main__":
    sys.exit(main())
