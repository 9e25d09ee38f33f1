"""Shorthand for tests of staged rollouts, on real nodes and on simulated ones."""

import contextlib
import json
import threading

from eyewall.cli.main import main
from eyewall.config import constants
from sandbox.api import UNAVAILABLE, path
from sandbox.simulated_nodes import workload_of
from sandbox.waiting import wait_for
from tests.support import is_ready

UNFINISHED = path("configmaps", constants.UNFINISHED_ROLLOUT)


class History:
    """Every state that the pods went through from now on, as the API server recorded it."""

    def __init__(self, api):
        self.api, self.start, self._events = api, api.get(path("pods")), []
        self._version, self._is_over = self.start["metadata"]["resourceVersion"], threading.Event()
        # The API server forgets events after 75 s, which a run on a busy machine outlasts.
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._follower.start()

    def _follow(self):
        with contextlib.suppress(*UNAVAILABLE):
            while not self._is_over.is_set() and self._read():
                pass

    def _read(self):
        """Whether the API server still had the next events."""
        for event in self.api.watch(path("pods"), self._version, seconds=1):
            if event["type"] == "ERROR":
                return False
            self._events.append((event["type"], event["object"]))
            self._version = event["object"]["metadata"]["resourceVersion"]
        return True

    def events(self):
        """Up to the first call."""
        if not self._is_over.is_set():
            self._is_over.set()
            self._follower.join()
            assert self._read(), "the API server has forgotten some of the events"
        return self._events

    def __iter__(self):
        pods = {pod["metadata"]["uid"]: pod for pod in self.start["items"]}
        for kind, pod in self.events():
            pods[pod["metadata"]["uid"]] = pod
            if kind == "DELETED":
                del pods[pod["metadata"]["uid"]]
            yield list(pods.values())

    def created(self):
        return [pod for kind, pod in self.events() if kind == "ADDED"]

    def stops(self):
        """The workload and node of each pod that went, in order. Probes are left out."""
        gone = (pod for kind, pod in self.events() if kind == "DELETED" and not _is_probe(pod))
        return [(workload_of(pod), pod["spec"]["nodeName"]) for pod in gone]

    def fewest_ready(self, app):
        return min(
            sum(pod["metadata"]["labels"].get("k8s-app") == app and is_serving(pod) for pod in pods) for pods in self
        )


def _is_probe(pod):
    return constants.PROBE_LABEL in pod["metadata"]["labels"]


def is_serving(pod):
    return is_ready(pod) and "deletionTimestamp" not in pod["metadata"]


def pods_by_node(api, app):
    """The UID of each node's pod with this `k8s-app` label. Pods on trial are left out."""
    pods = api.items(path("pods"), f"k8s-app={app},!{constants.PROBE_LABEL}")
    return {pod["spec"].get("nodeName"): pod["metadata"]["uid"] for pod in pods}


def restarted(api, app, before):
    return sorted(node for node, uid in pods_by_node(api, app).items() if before.get(node) != uid)


def leftovers(api):
    kinds = ("pods", "services", "configmaps", "jobs", "networkpolicies", "ciliumnetworkpolicies")
    found = (api.find(f"{path(kind)}?labelSelector={constants.PROBE_LABEL}") or {"items": []} for kind in kinds)
    return [item["metadata"]["name"] for listing in found for item in listing["items"]]


def held(api):
    specs = {
        each["metadata"]["name"]: each["spec"]
        for kind in ("daemonsets", "deployments")
        for each in api.items(path(kind))
    }
    return [
        name
        for name, spec in specs.items()
        if spec.get("paused") or spec.get("updateStrategy", {}).get("type") == "OnDelete"
    ]


def failure_of(stack):
    """The output of a `pulumi up` that must fail cleanly."""
    result = stack.up(check=False)
    assert not result.ok and "Traceback" not in result.output, result.output
    return result.output


def kill_when(stack, what, probe):
    run = stack.start("up")
    try:
        wait_for(what, lambda: run.process.require_running() or probe(run), timeout=600, interval=0.05)
    finally:
        run.kill()
    stack.pulumi("cancel", "--yes")


def command(capsys, plane, *words, kubeconfig=None):
    """The exit status and the JSON of an `eyewall` command."""
    capsys.readouterr()
    status = main([*words, "--kubeconfig", str(kubeconfig or plane.kubeconfig), "--json"])
    return status, json.loads(capsys.readouterr().out)


def restart_container(api, app, node, once_file, holds):
    """Without replacing its pod, and once the kubelet has delivered a ConfigMap's new text to it."""

    def pod():
        return api.items(f"{path('pods')}?fieldSelector=spec.nodeName={node}", f"k8s-app={app}")[0]

    def inside(*words):
        return api.kubectl("exec", "-n", "kube-system", pod()["metadata"]["name"], "-c", app, "--", *words)

    # Any change to the pod spares the wait for the kubelet's next round.
    api.patch(path("pods", pod()["metadata"]["name"]), {"metadata": {"annotations": {"poked": "true"}}})
    wait_for(f"the new {once_file}", lambda: holds in inside("sh", "-c", f"cat {once_file} || true"))
    inside("kill", "1")
    wait_for(
        f"{app} to restart", lambda: (now := pod())["status"]["containerStatuses"][0]["restartCount"] and is_ready(now)
    )
