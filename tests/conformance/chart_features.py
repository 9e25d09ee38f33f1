"""Checks of what an install under upstream naming has from the chart."""

from sandbox.api import path
from sandbox.waiting import wait_for
from tests.conformance.installation import complaints, forbidden_requests, log_of, option_of
from tests.support import is_ready

_COPIES = path("secrets", namespace="cilium-secrets")
_OVERRIDES = "/apis/cilium.io/v2/namespaces/kube-system/ciliumnodeconfigs"
_KEY = "identity-change-grace-period"


def check_that_a_policys_secret_is_copied(installed):
    """The operator creates, updates and deletes the copy, and the agents watch it, with no request refused."""
    api, secret = installed.api, path("secrets", "token", "default")
    for name in ("token", "unrelated"):
        api.create(path("secrets", namespace="default"), {"metadata": {"name": name}, "data": {"value": "b25l"}})
    http = [{"headerMatches": [{"name": "X-Token", "secret": {"name": "token", "namespace": "default"}}]}]
    rule = {"toPorts": [{"ports": [{"port": "80", "protocol": "TCP"}], "rules": {"http": http}}]}
    spec = {"endpointSelector": {"matchLabels": {"app": "none"}}, "ingress": [rule]}
    policy = api.apply(
        {"apiVersion": "cilium.io/v2", "kind": "CiliumNetworkPolicy", "metadata": {"name": "token"}, "spec": spec}
    )

    def copies():
        return [each["data"] for each in api.items(_COPIES)]

    wait_for("the copy", lambda: copies() == [{"value": "b25l"}])
    api.patch(secret, {"data": {"value": "dHdv"}})
    wait_for("the copy to follow", lambda: copies() == [{"value": "dHdv"}])
    api.delete(secret)
    wait_for("the copy to go", lambda: not copies())
    api.delete(api.path_of(policy))

    readers = {
        event["user"]["username"]
        for event in installed.cluster.plane.audit_events()
        if event["requestURI"].startswith(f"{_COPIES}?")
    }
    assert f"system:serviceaccount:kube-system:{installed.config.names.cilium.agent_account}" in readers
    assert forbidden_requests(installed.cluster) == []
    assert [line for pod in installed.agents() + installed.operators() for line in complaints(log_of(api, pod))] == []


def check_that_an_override_reaches_one_node_and_stays(installed):
    api, cluster = installed.api, installed.cluster
    selector = {"matchLabels": {"kubernetes.io/hostname": "node2"}}
    head = {"apiVersion": "cilium.io/v2", "kind": "CiliumNodeConfig", "metadata": {"name": "second"}}
    api.create(_OVERRIDES, head | {"spec": {"nodeSelector": selector, "defaults": {_KEY: "7s"}}})
    old = {pod["metadata"]["name"] for pod in installed.agents()}
    for name in old:
        api.delete(path("pods", name))

    def agents():
        new = [pod for pod in installed.agents() if pod["metadata"]["name"] not in old and is_ready(pod)]
        return len(new) == len(old) and {pod["spec"]["nodeName"]: pod for pod in new}

    started = wait_for("new agents", agents, timeout=300)
    assert {node: option_of(api, pod, _KEY) for node, pod in started.items()} == {"node1": "5s", "node2": "7s"}

    # What a rollout has written before it reaches a node. That node's pod then starts over, as after a reboot.
    endpoint = path("configmaps", installed.config.names.endpoint.address_config_map)
    api.patch(f"{_OVERRIDES}/second", {"spec": {"defaults": {_KEY: "9s"}}})
    api.patch(endpoint, {"data": {"apiserver-port": "1"}})
    try:
        _stop_sandbox(cluster.nodes[1], started["node2"])

        def restarted():
            pod = (agents() or {}).get("node2")
            return pod and pod["status"]["containerStatuses"][0]["restartCount"] and pod

        pod = wait_for("the agent to start again", restarted, timeout=300)
    finally:
        api.patch(endpoint, {"data": {"apiserver-port": str(cluster.plane.port)}})
    assert pod["status"]["initContainerStatuses"][0]["restartCount"] == 1
    assert option_of(api, pod, _KEY) == "7s"


def _stop_sandbox(node, pod):
    containers = ("ctr", "--namespace=k8s.io", "containers", "list", "--quiet")
    wanted = f'labels."io.kubernetes.pod.uid"=={pod["metadata"]["uid"]},labels."io.cri-containerd.kind"==sandbox'
    node.run("ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=SIGKILL", node.run(*containers, wanted).strip())
