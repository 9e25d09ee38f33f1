"""The monitor's settings, its objects, and that the code in its ConfigMap runs as the pod would run it."""

import base64
import bz2
import functools
import json
import os
import signal
import subprocess
import sys

import pytest

from eyewall import testing
from eyewall.components import ServiceMapMonitor
from eyewall.components.monitors import bundle
from eyewall.components.monitors.service_map import program
from eyewall.config import ClusterConfig, ConfigError
from eyewall.monitors.service_map.settings import Settings
from sandbox.certificates import Authority
from sandbox.network import LOOPBACK, free_port

NAME = "cilium-service-map-monitor"
POD = {"POD_NAMESPACE": "kube-system", "NODE_NAME": "node1", "POD_NAME": "pod", "POD_UID": "uid", "PORT": "0"}


def config_of(monitor=None, **settings):
    return ClusterConfig(apiserver={"host": "api.example.com"}, monitors={"serviceMap": monitor or {}}, **settings)


def objects_of(monitor=None, **settings):
    config = config_of(monitor, **settings)
    recorded = testing.record(lambda: ServiceMapMonitor("network", config)).resources
    return {(each.inputs["kind"], each.inputs["metadata"]["name"]): each for each in recorded if each.is_object}


@functools.cache
def defaults():
    return objects_of()


def settings_of(monitor=None, **settings):
    return Settings.from_environment(POD | program.environment(config_of(monitor, **settings)))


def rights(objects, kind):
    rules = objects[kind, NAME].inputs["rules"]
    return {(resource, verb) for rule in rules for resource in rule["resources"] for verb in rule["verbs"]}


def test_it_keeps_the_originals_names_and_interval_variable():
    kinds = {kind for kind, name in defaults() if name == NAME}
    assert kinds >= {"ServiceAccount", "Role", "RoleBinding", "ConfigMap", "Deployment", "CiliumNetworkPolicy"}
    spec = defaults()["Deployment", NAME].inputs["spec"]
    assert spec["selector"]["matchLabels"] == {"app.kubernetes.io/name": NAME}
    assert {"name": "CHECK_INTERVAL_SECONDS", "value": "30"} in spec["template"]["spec"]["containers"][0]["env"]


@pytest.mark.parametrize(("source", "kind", "user"), [("exec", "Deployment", 1000), ("socket", "DaemonSet", 0)])
def test_the_pod_has_a_read_only_root_and_no_capabilities(source, kind, user):
    objects = objects_of({"source": source})
    (container,) = objects[kind, NAME].inputs["spec"]["template"]["spec"]["containers"]
    security = container["securityContext"]
    assert (security["readOnlyRootFilesystem"], security["allowPrivilegeEscalation"]) == (True, False)
    assert (security["capabilities"], security["runAsUser"]) == ({"drop": ["ALL"]}, user)
    assert all(mount["readOnly"] for mount in container["volumeMounts"])
    assert (("pods/exec", "get") in rights(objects, "Role")) == (source == "exec")


def test_the_network_policy_admits_only_scraping_and_reaches_the_api_server_on_any_port():
    spec = defaults()["CiliumNetworkPolicy", NAME].inputs["spec"]
    assert spec["ingress"] == [
        {"fromEntities": ["cluster"], "toPorts": [{"ports": [{"port": "8081", "protocol": "TCP"}]}]}
    ]
    assert spec["egress"] == [{"toEntities": ["kube-apiserver"]}]


def test_the_network_policy_can_be_left_out():
    assert ("CiliumNetworkPolicy", NAME) not in objects_of({"networkPolicy": False})


def test_the_right_to_exec_waits_for_its_confinement():
    confinement = defaults()["ValidatingAdmissionPolicyBinding", f"{NAME}-exec"].urn
    assert confinement in defaults()["RoleBinding", NAME].dependencies
    assert confinement in defaults()["Role", NAME].dependencies


LIST = ["cilium-dbg", "service", "list", "-o", "json"]
BOTH = ["sh", "-c", "cilium-dbg service list -o json && cilium-dbg bpf lb list -o json"]


@pytest.mark.parametrize(
    ("monitor", "command", "allowed"),
    [({}, BOTH, [LIST, BOTH]), ({"checkKernel": False}, LIST, [LIST]), ({"source": "socket"}, [], [])],
)
def test_the_policy_allows_only_the_exact_listings(monitor, command, allowed):
    policy = objects_of(monitor)["ValidatingAdmissionPolicy", f"{NAME}-exec"].inputs
    settings = settings_of(monitor)
    assert (settings.command, settings.check_kernel) == (command, command == BOTH)
    assert any(f" {json.dumps(allowed)}.exists(" in each["expression"] for each in policy["spec"]["validations"])


def test_it_reads_beyond_kube_system_only_when_asked_to():
    assert rights(defaults(), "ClusterRole") == {("endpointslices", "get")}
    wide = objects_of({"services": ["shop/db"]}, cilium={"extraConfig": {"enable-service-topology": True}})
    assert {resource for resource, verb in rights(wide, "ClusterRole") if verb == "list"} == {
        "services",
        "endpointslices",
        "nodes",
    }


@pytest.mark.parametrize(
    ("monitor", "settings", "watched", "everything"),
    [
        ({}, {}, ["kube-system/coredns"], False),
        ({}, {"distribution": "kubeadm"}, ["kube-system/kube-dns"], False),
        ({}, {"coredns": {"enable": False}}, ["default/kubernetes"], False),
        ({"services": "shop/db"}, {}, ["kube-system/coredns", "shop/db"], False),
        ({"services": "all"}, {}, ["kube-system/coredns"], True),
    ],
)
def test_which_services_it_watches(monitor, settings, watched, everything):
    told = settings_of(monitor, **settings)
    assert (told.services, told.all_services) == (watched, everything)


def test_it_is_told_the_agents_options_and_a_version_that_their_image_hides():
    extra = {"enable-service-topology": "True", "k8s-service-proxy-name": "$(NODE_NAME)"}
    cilium = {"kubeProxyReplacement": "full", "extraConfig": extra}
    options = settings_of(cilium=cilium).agent_options
    assert (options.kube_proxy_replacement, options.topology, options.ipv6) == (True, True, False)
    assert options.service_proxy_name == "$(NODE_NAME)"
    assert "$" not in program.environment(config_of(cilium=cilium))["MONITOR_SETTINGS"]
    assert settings_of().cilium_version == ""
    hidden = settings_of(cilium={"version": "1.19.11"}, images={"ciliumAgent": f"example.com/cilium@sha256:{'0' * 64}"})
    assert hidden.cilium_version == "1.19.11"


@pytest.mark.parametrize(
    ("monitor", "settings", "setting"),
    [
        ({"services": ["db"]}, {}, "services"),
        ({"services": ["a/b),x in (y"]}, {}, "services"),
        ({"intervalSeconds": 0}, {}, "intervalSeconds"),
        ({"resources": {"limits": {"memory": "16Mi"}}}, {}, "resources.limits.memory"),
        ({}, {"kubernetesVersion": "1.29.9"}, "source"),
    ],
)
def test_what_is_refused(monitor, settings, setting):
    with pytest.raises(ConfigError, match=f"error: monitors.serviceMap.{setting}"):
        config_of(monitor, **settings)


@pytest.mark.parametrize(
    ("monitor", "settings", "setting"),
    [
        ({}, {}, None),
        ({}, {"networking": "flannel"}, None),
        ({"enable": False}, {"kubernetesVersion": "1.29.9"}, None),
        ({"source": "socket"}, {"networking": "flannel"}, ""),
        ({"source": "socket"}, {"kubernetesVersion": "1.29.9"}, ".source"),
        ({}, {"maxNodes": 1000}, ".source"),
        ({"source": "socket", "checkKernel": True}, {}, ".checkKernel"),
        ({"source": "socket", "concurrency": 2}, {}, ".concurrency"),
        ({"source": "socket", "nodeSelector": {"a": "b"}}, {}, ".nodeSelector"),
        ({"source": "socket", "tolerations": [{"key": "a"}]}, {}, ".tolerations"),
    ],
)
def test_what_is_warned_of(monitor, settings, setting):
    found = [each.setting for each in config_of(monitor, **settings).warnings if "serviceMap" in each.setting]
    assert found == ([] if setting is None else [f"monitors.serviceMap{setting}"])


def test_the_config_map_is_small_and_holds_only_this_monitor():
    config_map = defaults()["ConfigMap", NAME].inputs
    assert len(json.dumps(config_map)) < 2**20 / 4
    sources = json.loads(bz2.decompress(base64.b64decode(config_map["binaryData"][bundle.ARCHIVE])))["sources"]
    assert {name.partition("/")[0] for name in sources} == {"eyewall", "prometheus_client", "websocket"}
    assert not [name for name in sources if "/dns/" in name or "/tests/" in name]


def test_the_bundle_does_not_depend_on_the_order_in_which_files_are_found():
    files = ("websocket/_url.py", "websocket/_abnf.py")
    assert bundle.build("entry", files) == bundle.build("entry", files[::-1])
    assert bundle.build("entry", files).digest != bundle.build("entry", files[:1]).digest
    with pytest.raises(FileNotFoundError, match="websocket/none"):
        bundle.build("entry", ("websocket/none.py",))


def test_the_bundle_runs_with_no_package_installed_and_outlives_an_absent_api_server(tmp_path):
    (tmp_path / "ca.crt").write_bytes(Authority().certificate)
    (tmp_path / "token").write_text("token")
    cluster = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(free_port(LOOPBACK))}
    env = {**os.environ, **POD, **cluster, **program.environment(config_of({"confirmSeconds": 1}))}
    command = [sys.executable, "-ISB", program.code().write(tmp_path)]
    with subprocess.Popen(
        command, env=env | {"SERVICE_ACCOUNT_DIR": tmp_path}, stdout=subprocess.PIPE, text=True
    ) as pod:
        try:
            assert "starting cilium service-map monitor interval=30s" in pod.stdout.readline()
            assert "API_REQUEST_FAILED" in pod.stdout.readline(), "it asks for the API servers' addresses first"
            assert "CILIUM_SERVICE_MAP_CHECK_FAILED reason=api-server" in pod.stdout.readline()
        finally:
            pod.send_signal(signal.SIGTERM)
    assert pod.returncode == 0
