"""What must hold after one `pulumi up` on nodes with no CNI. Each file that installs Cilium runs these first."""

import re

from eyewall.cluster.probes import manifests
from sandbox.api import path
from sandbox.waiting import wait_for
from tests.conformance.installation import complaints, container_statuses, forbidden_requests, invalid_resources, log_of
from tests.conformance.served_metrics import ServedMetrics
from tests.rollouts import command, leftovers
from tests.support import is_ready


class HealthyInstall(ServedMetrics):
    def test_everything_is_ready_when_up_returns(self, installed):
        api, nodes = installed.api, len(installed.cluster.nodes)
        ready = {found["metadata"]["name"]: found["status"]["numberReady"] for found in api.items(path("daemonsets"))}
        envoy = ["cilium-envoy"] if installed.config.runs_envoy_daemon_set else []
        assert ready == dict.fromkeys(["cilium", *envoy, "kube-proxy", "service-name-resolution-detector"], nodes)
        available = {
            found["metadata"]["name"]: found["status"]["readyReplicas"] for found in api.items(path("deployments"))
        }
        relay = {"hubble-relay": 1} if installed.config.cilium.hubble.relay.enable else {}
        assert available == {"cilium-operator": 1, "coredns": 2, "cilium-service-map-monitor": 1, **relay}
        assert all(map(is_ready, api.items(path("nodes"))))

    def test_a_pod_on_every_node_resolves_a_service(self, installed):
        def resolving():
            conditions = [item for node in installed.api.items(path("nodes")) for item in node["status"]["conditions"]]
            verdicts = [item["status"] for item in conditions if item["type"] == "ServiceDomainNameResolutionReady"]
            return verdicts == ["True"] * len(installed.cluster.nodes)

        wait_for("every detector to resolve kubernetes.default", resolving)

    def test_cilium_marks_our_policies_and_custom_resources_valid(self, installed):
        assert installed.api.items(path("ciliumnetworkpolicies"))
        wait_for("Cilium to accept them", lambda: not invalid_resources(installed.api))

    def test_the_agent_accepts_the_path_probes_policy_with_its_default_deny_off(self, installed):
        """Only the log shows it: an agent here, with no datapath, lists no policy but its first."""
        api, name = installed.api, installed.config.names.dns_detector.name
        # The API server would drop the field if Cilium's CRD lacked it.
        stored = api.get(path("ciliumnetworkpolicies", name))["spec"]
        assert stored["enableDefaultDeny"] == {"ingress": False, "egress": False}
        imported = re.compile(f"Imported CiliumNetworkPolicy.* ciliumNetworkPolicyName={name} ")
        wait_for("the agent to import it", lambda: imported.search(log_of(api, installed.agents()[0])))

    def test_an_invalid_policy_would_be_noticed(self, installed):
        policy = {
            "apiVersion": "cilium.io/v2",
            "kind": "CiliumNetworkPolicy",
            "metadata": {"name": "empty"},
            "spec": {"endpointSelector": {}, "ingress": []},
        }
        url = installed.api.path_of(installed.api.apply(policy))
        wait_for("Cilium's verdict", lambda: installed.api.get(url).get("status"))
        assert "CiliumNetworkPolicy/empty" in invalid_resources(installed.api)
        installed.api.delete(url)

    def test_no_request_is_forbidden_and_no_key_deprecated(self, installed):
        pods = installed.agents() + installed.operators()
        assert len(pods) == len(installed.cluster.nodes) + 1
        assert [line for pod in pods for line in complaints(log_of(installed.api, pod))] == []
        assert forbidden_requests(installed.cluster) == []

    def test_no_container_has_restarted(self, installed):
        statuses = [status for pod in installed.api.items(path("pods")) for status in container_statuses(pod)]
        assert statuses
        assert [status for status in statuses if status["restartCount"]] == []

    def test_check_passes_and_cilium_accepts_the_probes_policy(self, installed, capsys):
        """The packets cross a plain bridge here, and no policy is enforced."""
        api, policy = installed.api, manifests.policy({"probe": "a"}, for_cilium=True)
        url = api.path_of(api.apply(policy | {"metadata": {"name": "probes"}}))
        wait_for("Cilium's verdict", lambda: api.get(url).get("status"))
        assert invalid_resources(api) == {}
        with installed.cluster.hub.inhabited():
            status, report = command(capsys, installed.cluster.plane, "check")
        assert status == 0, report
        assert ("small-packets" in report["steps"]) == (len(installed.cluster.nodes) > 1)
        assert leftovers(api) == []
        api.delete(url)
