"""Envoy's DaemonSet, its bootstrap and its Service."""

import json
import subprocess
from pathlib import Path

import pytest

from eyewall.config import envoy_options, envoy_tags, versions
from tests.support import QUIET
from tests.unit.support import DUAL_STACK, IPV6_ONLY, config, objects, pod

ENVOY, AGENTS = "DaemonSet/cilium-envoy", "DaemonSet/cilium"
OWN = {ENVOY, "ConfigMap/cilium-envoy-config", "Service/cilium-envoy", "ServiceAccount/cilium-envoy"}


def upstream(**settings):
    return objects(naming="upstream", monitors=QUIET, **settings)


def with_keys(keys, version="1.20.5"):
    return upstream(cilium={"version": version, "extraConfig": keys})


def container(rendered, name=ENVOY):
    return pod(rendered[name])["containers"][0]


def bootstrap(rendered):
    return json.loads(rendered["ConfigMap/cilium-envoy-config"]["data"]["bootstrap-config.json"])


def listeners(rendered):
    found = set()
    for each in bootstrap(rendered)["staticResources"]["listeners"]:
        addresses = (each["address"], *(more["address"] for more in each.get("additionalAddresses", ())))
        found |= {(one["socketAddress"]["address"], one["socketAddress"]["portValue"]) for one in addresses}
    return found


@pytest.mark.parametrize(
    ("naming", "chosen", "is_separate"),
    [("typhoon", None, False), ("typhoon", True, True), ("upstream", None, True), ("upstream", False, False)],
)
def test_the_port_and_the_key_follow_the_daemon_set(naming, chosen, is_separate):
    rendered = objects(naming=naming, monitors=QUIET, cilium={"envoy": {"daemonSet": chosen}})
    keys = rendered[f"ConfigMap/{config(naming=naming).names.cilium.config_map}"]["data"]
    present = [name for name in (AGENTS, ENVOY) if name in rendered]
    holders = [name for name in present for port in container(rendered, name)["ports"] if port["containerPort"] == 9964]

    assert OWN & rendered.keys() == (OWN if is_separate else set())
    assert holders == [ENVOY if is_separate else AGENTS]
    assert (keys.get("external-envoy-proxy") == "true", "proxy-prometheus-port" in keys) == (
        is_separate,
        not is_separate,
    )


def test_the_service_selects_the_pods_and_their_metrics():
    rendered = upstream()
    service = rendered["Service/cilium-envoy"]["spec"]
    assert service["selector"].items() <= rendered[ENVOY]["spec"]["template"]["metadata"]["labels"].items()
    assert ("0.0.0.0", service["ports"][0]["targetPort"]) in listeners(rendered)


@pytest.mark.parametrize(
    ("settings", "anywhere", "loopback"),
    [
        ({}, ["0.0.0.0"], ["127.0.0.1"]),
        (IPV6_ONLY, ["::"], ["::1"]),
        (DUAL_STACK, ["0.0.0.0", "::"], ["127.0.0.1", "::1"]),
    ],
)
def test_only_metrics_are_open_to_other_hosts_and_the_probes_find_a_listener(settings, anywhere, loopback):
    rendered = upstream(cilium={"extraConfig": {"proxy-admin-port": 9901}}, **settings)
    local = {(host, port) for host in loopback for port in (9878, 9901)}
    assert listeners(rendered) == {(host, 9964) for host in anywhere} | local
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        request = container(rendered)[probe]["httpGet"]
        assert (request["host"], request["port"]) in local


def test_envoy_and_its_agent_see_the_same_sockets():
    rendered = upstream()

    def on_the_host(name, path):
        volumes = {each["name"]: each for each in pod(rendered[name])["volumes"]}
        mounts = (each for each in container(rendered, name)["volumeMounts"] if path.startswith(each["mountPath"]))
        mount = max(mounts, key=lambda each: len(each["mountPath"]))
        return volumes[mount["name"]]["hostPath"]["path"] + path.removeprefix(mount["mountPath"])

    sockets = [
        cluster["loadAssignment"]["endpoints"][0]["lbEndpoints"][0]["endpoint"]["address"]["pipe"]["path"]
        for cluster in bootstrap(rendered)["staticResources"]["clusters"]
        if cluster["type"] == "STATIC"
    ]
    assert [Path(path).name for path in sockets] == ["xds.sock", "admin.sock"]
    assert all(on_the_host(ENVOY, path) == on_the_host(AGENTS, path) for path in sockets)


def test_it_has_no_token_and_no_role():
    rendered = upstream()
    subjects = [subject["name"] for each in rendered.values() for subject in each.get("subjects", ())]
    assert pod(rendered[ENVOY])["automountServiceAccountToken"] is False and "cilium-envoy" not in subjects


@pytest.mark.parametrize("number", envoy_options.NUMBERS.values(), ids=lambda number: number.key)
def test_each_number_reaches_envoy_and_restarts_it(number):
    before, after = with_keys({}), with_keys({number.key: 4321})
    assert "4321" in json.dumps([bootstrap(after), container(after)["args"]])
    assert before[ENVOY]["spec"]["template"] != after[ENVOY]["spec"]["template"]


def test_a_key_of_the_agent_alone_does_not_restart_it():
    before, after = upstream(), upstream(cilium={"mtu": 1400}, apiserver={"host": "other.example.com"})
    assert before[ENVOY] == after[ENVOY] and before[AGENTS] != after[AGENTS]


@pytest.mark.parametrize(
    ("keys", "level"),
    [
        ({}, "info"),
        ({"envoy-default-log-level": "error", "debug": True}, "error"),
        ({"debug": True, "debug-verbose": "flow"}, "debug"),
        ({"debug": True, "debug-verbose": "flow envoy"}, "trace"),
    ],
)
def test_the_log_level(keys, level):
    args = container(with_keys(keys))["args"]
    assert args[args.index("--log-level") + 1] == level


@pytest.mark.parametrize(("mode", "has_one_stream"), [("ads", True), ("split", False)])
def test_it_asks_for_resources_as_its_agent_serves_them(mode, has_one_stream):
    sources = bootstrap(with_keys({"envoy-xds-mode": mode}))["dynamicResources"]
    assert ("adsConfig" in sources, "ads" in sources["ldsConfig"]) == (has_one_stream, has_one_stream)
    assert ("apiConfigSource" in sources["cdsConfig"]) != has_one_stream


def test_the_starter_gets_its_flag_and_envoy_the_rest_as_text(tmp_path):
    own = container(with_keys({"envoy-keep-cap-netbindservice": True, "envoy-log": "/tmp/a b;$(HOME)"}))
    shell, flags, script, name, _ = own["command"]
    (tmp_path / "live").mkdir()
    (tmp_path / "live" / "bootstrap-config.json").write_text("{}")
    mounts = {each["name"]: each["mountPath"] for each in own["volumeMounts"]}
    script = script.replace(mounts["envoy-config"], f"{tmp_path}/live").replace(mounts["first-settings"], str(tmp_path))
    words = [shell, flags, script, name, "printf", r"%s\n", *own["args"]]
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()

    assert printed[:2] == ["--keep-cap-net-bind-service", "--"]
    assert printed[-4:-1] == ["--log-path", "/tmp/a b;$$(HOME)", "--config-path"]
    assert Path(printed[-1]).is_file() and "/live/" not in printed[-1]
    assert "NET_BIND_SERVICE" in own["securityContext"]["capabilities"]["add"]


@pytest.mark.parametrize("agent", [{}, {"nodeSelector": {"pool": "a"}, "tolerations": [{"key": "gpu"}]}])
def test_it_runs_wherever_the_agents_do(agent):
    rendered = upstream(cilium={"agent": agent}, daemonsetTolerations=["edge"])
    envoy, agents = pod(rendered[ENVOY]), pod(rendered[AGENTS])
    assert envoy["nodeSelector"] == agents["nodeSelector"]
    assert all(each in envoy["tolerations"] for each in agents["tolerations"])


def test_pulumi_does_not_wait_for_it_before_the_agents_are_written():
    assert upstream()[ENVOY]["metadata"]["annotations"]["pulumi.com/skipAwait"] == "true"


@pytest.mark.parametrize("series", versions.CILIUM_SERIES.values(), ids=lambda series: str(series.newest))
def test_the_newest_release_of_each_series_gets_its_own_build(series):
    image = config(cilium={"version": str(series.newest)}).image("cilium_envoy")
    assert image == f"quay.io/cilium/cilium-envoy:{envoy_tags.TAGS[series.newest]}"


@pytest.mark.parametrize(("unknown", "nearest"), [((1, 16, 14), (1, 16, 15)), ((1, 16, 99), (1, 16, 19))])
def test_an_unknown_release_gets_the_next_build_of_its_series(unknown, nearest):
    assert envoy_tags.tag_for(unknown) == envoy_tags.TAGS[nearest]
