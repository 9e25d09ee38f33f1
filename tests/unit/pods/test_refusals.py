"""Pod settings that the API server would refuse, or that would get past a selector or the guard."""

import re

import pytest

from eyewall.config import cilium_keys
from eyewall.config.checks.pods import programs
from eyewall.config.pods import flags, own
from eyewall.config.pods.selection import PREFERRED, REQUIRED
from sandbox import REPOSITORY
from tests.unit.pods.support import (
    AGENT,
    ENVOY,
    OPERATOR,
    RELAY,
    UI,
    ZONE,
    among_pods,
    mounted,
    need,
    on,
    on_nodes,
    spread,
    variable,
)
from tests.unit.support import config, errors, warnings

CLAIM = {"extraVolumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}
REFUSED = [
    # What the API server refuses.
    (AGENT, {"affinity": on_nodes()}, "is empty"),
    (AGENT, {"affinity": on_nodes([])}, "an empty term matches no node"),
    (AGENT, {"affinity": on_nodes([need("a", "In")])}, "`In` needs values"),
    (AGENT, {"affinity": on_nodes([need("a", "Exists", "b")])}, "takes no values"),
    (AGENT, {"affinity": on_nodes([need("a", "Gt", "1_0")])}, "a whole number"),
    (AGENT, {"affinity": on_nodes([need("a", "In", "b" * 64)])}, "longer than"),
    (AGENT, {"affinity": on_nodes([need("metadata.name", "In", "a", "b")])}, "one node's name"),
    (AGENT, {"affinity": {"nodeAfinity": {}}}, "Did you mean cilium.agent.affinity.nodeAffinity?"),
    (RELAY, {"affinity": among_pods("podAffinity", {"a": "b"}, matchLabelKeys=["a"])}, "named twice"),
    (RELAY, {"topologySpreadConstraints": spread() * 2}, "given 2 times"),
    (RELAY, {"topologySpreadConstraints": spread(when="ScheduleAnyway", minDomains=2)}, "minDomains works only"),
    (RELAY, {"topologySpreadConstraints": spread(matchLabelKeys=["k8s-app"])}, "its selector has already"),
    (RELAY, {"priorityClassName": "system-other"}, "no such class can exist"),
    (RELAY, {"extraEnv": [{"name": "A"}, {"name": "A"}]}, "given 2 times"),
    (RELAY, {"extraEnv": [{"name": "A", "valueFrom": {}}]}, "exactly one of"),
    (RELAY, {"extraEnv": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "spec"}}}]}, "spec.nodeName"),
    (RELAY, variable("A", "a\0b"), "NUL"),
    (RELAY, {"extraVolumes": [{"name": "a"}]}, "exactly one of"),
    (RELAY, {"extraVolumeMounts": [{"name": "tls", "mountPath": "/keys"}]}, "none of extraVolumes"),
    (RELAY, mounted("/a", subPath="../b"), "a relative path"),
    (RELAY, mounted("/a", mountPropagation="Bidirectional"), "only a privileged container"),
    (RELAY, {"podAnnotations": {"a": "b" * 200_000}}, "larger than"),
    # Selectors, and marks of ours.
    (AGENT, {"podLabels": {"k8s-app": "mine"}}, "would change the pods' own k8s-app=cilium-agent"),
    (OPERATOR, {"podLabels": {"k8s-app": "coredns"}}, "could take these for its own"),
    ("coredns", {"podLabels": {"name": "cilium-operator"}}, "could take these for its own"),
    (RELAY, {"podLabels": {"app.kubernetes.io/name": "cilium-service-map-monitor"}}, "could take these"),
    (RELAY, {"podLabels": {"eyewall.io/probe": "1"}}, "could take these"),
    (RELAY, {"podLabels": {"pod-template-hash": "1"}}, "set by Kubernetes"),
    (AGENT, {"podAnnotations": {"eyewall.io/config-hash": "1"}}, "Eyewall's own"),
    (AGENT, {"annotations": {"pulumi.com/skipAwait": "true"}}, "Eyewall's own"),
    (AGENT, {"annotations": {"meta.helm.sh/release-name": "cilium"}}, "Helm's"),
    # The guard.
    (AGENT, {"extraArgs": ["--routing-mode=native"]}, "Set cilium.routingMode."),
    (AGENT, {"extraArgs": ["--enable-policy", "never"]}, "Set cilium.extraConfig.enable-policy."),
    (AGENT, {"extraArgs": ["--config-dir=/mine"]}, "where the program finds its settings"),
    (AGENT, {"extraArgs": ["--"]}, "belongs to no flag"),
    (AGENT, {"extraArgs": ["--log-opt"]}, "Write it like --log-opt=format=json"),
    (AGENT, {"extraArgs": ["--debug", "false"]}, "Write it like --debug"),
    (OPERATOR, {"extraArgs": ["--k8s-api-server=https://a.example"]}, "Set apiserver."),
    (OPERATOR, variable("CILIUM_TUNNEL_PORT"), "Set cilium.tunnelPort."),
    (AGENT, variable("CILIUM_GLOBAL_CT_MAX_TCP"), "Set cilium.extraConfig.bpf-ct-global-tcp-max."),
    (AGENT, variable("KUBERNETES_SERVICE_HOST"), "Set apiserver."),
    (AGENT, variable("K8S_NODE_NAME"), "names the node"),
    (AGENT, variable("HOME"), "finds its settings"),
    (AGENT, {**variable("GOMEMLIMIT"), "resources": {"limits": {"memory": "1Gi"}}}, "resources.limits.memory"),
    (ENVOY, {"extraArgs": ["--component-log-level", "http:debug,htpp:debug"]}, "like --component-log-level http:debug"),
    (ENVOY, {"extraArgs": ["--concurrency=2"]}, "Write it like --concurrency 4"),
    (ENVOY, {"extraArgs": ["--concurrency 2", "--concurrency", "3"]}, "given twice"),
    (ENVOY, {"extraArgs": ["--config-yaml", "{}"]}, "finds its settings"),
    (RELAY, variable("RELAY_PPROF"), "what Eyewall's settings do"),
    (UI, {"extraArgs": ["--v=2"]}, "It takes none."),
    ("flannel", variable("FLANNELD_IP_MASQ"), "what Eyewall's settings do"),
    ("flannel", {"extraArgs": ["-net-config-path=/mine"]}, "finds its settings"),
    ("kubeProxy", {"extraArgs": ["--proxy-mode=ipvs"]}, "Set kubeProxy.mode."),
    ("kubeProxy", {"extraArgs": ["--v=2"]}, "Set kubeProxy.extraFlags.v."),
    ("kubeProxy", {"extraArgs": ["--hostname-override=a"]}, "names the node"),
    ("monitors.dns", variable("RESOLV_CONF"), "what Eyewall's settings do"),
    (AGENT, mounted("/tmp/cilium/config-map/routing-mode"), "overlaps /tmp/cilium/config-map"),
    (AGENT, mounted("/tmp/"), "overlaps /tmp/cilium/config-map"),
    (AGENT, mounted("/run/cilium/state"), "overlaps /var/run/cilium"),
    (AGENT, mounted("/root/cilium.yaml"), "overlaps /root"),
    (AGENT, mounted("/mine", name="config"), "a volume that the pods have already"),
    ("kubeProxy", mounted("/etc/hosts"), "overlaps /etc/hosts"),
    ("coredns", mounted("/var/run/secrets"), "serviceaccount"),
    # Pods that would wait.
    (AGENT, {"affinity": among_pods("podAffinity", {"a": "b"})}, "cannot go to another node"),
    (AGENT, {"affinity": among_pods("podAntiAffinity", {"k8s-app": "cilium-agent"}, ZONE)}, "cannot go to another"),
    ("kubeProxy", {"topologySpreadConstraints": spread()}, "cannot go to another node"),
    (OPERATOR, {"affinity": among_pods("podAffinity", {"k8s-app": "cilium-agent"})}, "on a new cluster wait for it"),
    ("coredns", {"affinity": among_pods("podAffinity", {"a": "b"})}, "on a new cluster wait for it"),
    ("coredns", {"affinity": among_pods("podAntiAffinity", {"a": "b"})}, "Select k8s-app=coredns"),
    (RELAY, {"affinity": among_pods("podAntiAffinity", {"k8s-app": "kube-proxy"})}, "matches kube-proxy"),
    (RELAY, {"affinity": among_pods("podAntiAffinity", {})}, "binds both sides"),
    ("coredns", {"topologySpreadConstraints": spread(labelSelector={"matchLabels": {"a": "b"}})}, "counts other pods"),
    (ENVOY, {"affinity": on_nodes([need("a", "Exists")])}, "can leave out nodes that cilium.agent selects"),
    ("monitors.dns", {"affinity": on_nodes([need("a", "Exists")], [need("b", "Exists")])}, "one label selector"),
    ("coredns", {"extraVolumes": [{"name": "a", "configMap": {"name": "coredns"}}], "naming": "upstream"}, "never end"),
    (OPERATOR, CLAIM, "storage waits for the network"),
    ("monitors.dns", CLAIM, "every node would wait"),
    (AGENT, {"dnsPolicy": "ClusterFirstWithHostNet"}, "CoreDNS waits for the network"),
    ("coredns", {"dnsPolicy": "ClusterFirst"}, "forward queries to itself"),
    (RELAY, {"dnsPolicy": "Default"}, "the cluster's own names"),
]


@pytest.mark.parametrize(("workload", "settings", "said"), REFUSED, ids=[said for *_, said in REFUSED])
def test_it_is_refused_under_its_own_name(workload, settings, said):
    (line,) = errors(**on(workload, **settings))
    assert said in line and line.startswith(f"{workload}.{next(iter(settings))}"[: len(workload) + 9])


@pytest.mark.parametrize(
    "settings",
    [
        variable("DB_PASSWORD", "hunter2"),
        variable("HTTPS_PROXY", "me:hunter2@proxy.example.com"),
        variable("STORE", "https://me:hunter2@example.com"),
        {"extraEnv": {"A": "hunter2"}},
        {"extraEnv": ["A=hunter2"]},
        {"extraArgs": ["--unheard-of=hunter2"]},
        {"extraArgs": ["hunter2"]},
    ],
)
def test_a_secret_is_refused_and_not_printed(settings):
    assert "hunter2" not in "".join(errors(**on(OPERATOR, **settings)))


@pytest.mark.parametrize(
    "label",
    ["k8s-app=a", "app=a", "service.kubernetes.io/service-proxy-name=a", "app.kubernetes.io/managed-by=Helm"],
)
def test_a_common_label_that_something_reads_is_refused(label):
    (line,) = errors(commonLabels=dict([label.split("=")]))
    assert line.startswith(f"commonLabels: {label} ")


@pytest.mark.parametrize(
    ("workload", "settings", "said"),
    [
        (AGENT, {"priorityClassName": "network"}, "lower than system-node-critical"),
        (AGENT, {"affinity": on_nodes([need("a", "Exists")])}, "limits where agents run"),
        (AGENT, {"annotations": {"reloader.stakater.com/auto": "true"}}, "no proof and no undo"),
        (AGENT, variable("A", "$(B)"), "stays as it is written"),
        (AGENT, variable("https_proxy", "http://proxy.example.com"), "without NO_PROXY"),
        (AGENT, {"extraVolumes": [{"name": "a", "emptyDir": {}}]}, "nothing mounts it"),
        ("flannel", {"topologySpreadConstraints": spread(when="ScheduleAnyway")}, "has no effect"),
        (
            "flannel",
            {
                "affinity": {
                    "nodeAffinity": {
                        PREFERRED: [{"weight": 1, "preference": {"matchExpressions": [need("a", "Exists")]}}]
                    }
                }
            },
            "have no effect",
        ),
        (UI, {"affinity": among_pods("podAffinity", {"a": "b"})}, "only while those pods run"),
    ],
)
def test_it_gets_a_warning(workload, settings, said):
    (line,) = set(warnings(**on(workload, **settings))) - set(warnings(**on(workload)))
    assert said in line


def test_the_settings_of_a_workload_that_is_off_only_get_a_warning():
    found = warnings(coredns={"enable": False, "podLabels": {"k8s-app": "a"}})
    assert any(line.startswith("coredns.podLabels: has no effect") for line in found)


def test_label_keys_in_an_affinity_need_a_kubernetes_that_has_them():
    affinity = among_pods("podAntiAffinity", {"k8s-app": "coredns"}, matchLabelKeys=["pod-template-hash"])
    assert affinity["podAntiAffinity"][REQUIRED] and config(kubernetesVersion="1.31.0", coredns={"affinity": affinity})
    assert "drops without a word" in errors(kubernetesVersion="1.30.9", coredns={"affinity": affinity})[0]


@pytest.mark.parametrize("workload", [AGENT, OPERATOR])
def test_no_key_of_ciliums_gets_through_as_a_variable_and_only_those_for_logs_as_a_flag(workload):
    settings = config()
    pods = next(each for each in own.every_workload(settings) if each.setting == workload)
    keys = cilium_keys.keys_of(settings.cilium.version.series)
    assert all(programs.variable_fault(settings, pods, f"CILIUM_{key.upper().replace('-', '_')}") for key in keys)
    assert all(key.startswith(("debug", "log-")) for key in flags.FLAGS[workload])


@pytest.mark.parametrize("series", ["1.16", "1.17", "1.18", "1.19", "1.20"])
def test_every_cilium_has_the_flags_that_are_taken(series):
    for workload, program in ((AGENT, "agent"), (OPERATOR, "operator")):
        assert all(program in cilium_keys.keys_of(series)[name].programs for name in flags.FLAGS[workload])


def test_the_docs_list_each_programs_flags():
    rows = re.findall(r"^\| `([\w.]+)` \| (`--.*) \|$", (REPOSITORY / "docs/pods.md").read_text(), re.MULTILINE)
    listed = {workload: set(re.findall(r"`--([-\w]+)`", names)) for workload, names in rows}
    assert listed == {workload: set(names) for workload, names in flags.FLAGS.items() if names}
