"""Envoy's typed settings, in its own pods and inside the agent."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.components.cilium import envoy_bootstrap
from eyewall.config import ConfigError
from eyewall.config.cilium_options import envoy
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.envoy_options import envoy_options
from tests.unit.objects.test_envoy import AGENTS, bootstrap, container, listeners, upstream
from tests.unit.support import config, errors, seeded, warnings

NAMES = {option.name.removeprefix("cilium.envoy."): option.key for option in envoy.OPTIONS}
NUMBERS = [name for name in NAMES if name not in ("logLevel", "keepNetBindService")]


def apart(version="1.20.5", **settings):
    return {"naming": "upstream", "cilium": {"version": version, "envoy": settings}}


def with_envoy(**settings):
    return upstream(cilium={"privileged": False, "envoy": settings})


@seeded(25)
@given(
    st.dictionaries(st.sampled_from(NUMBERS), st.integers(1, 2**32 - 1)),
    st.sampled_from([{}, {"logLevel": "off"}, {"keepNetBindService": True}]),
)
def test_a_setting_gives_the_keys_and_the_bootstrap_that_its_raw_key_gives(numbers, others):
    settings = numbers | others
    keys = {NAMES[name]: value for name, value in settings.items()}
    typed, raw = (
        config(**apart(**settings)),
        config(naming="upstream", cilium={"version": "1.20.5", "extraConfig": keys}),
    )
    assert cilium_options(typed) == cilium_options(raw)
    assert envoy_options(typed) == envoy_options(raw)
    text = json.dumps(envoy_bootstrap.bootstrap(typed, envoy_options(typed)))
    assert all(f'"{value}s"' in text or f": {value}" in text for value in numbers.values())


@pytest.mark.parametrize("daemon_set", [False, True])
@pytest.mark.parametrize(("metrics", "port"), [({}, 9964), ({"port": 9970}, 9970), ({"enable": False}, None)])
def test_the_metrics_port_is_the_same_wherever_it_is_named(daemon_set, metrics, port):
    rendered = with_envoy(daemonSet=daemon_set, metrics=metrics)
    ports = container(rendered, *([] if daemon_set else [AGENTS])).get("ports", ())
    assert {each["name"]: each["containerPort"] for each in ports}.get("envoy-metrics") == port
    key = rendered["ConfigMap/cilium-config"]["data"].get("proxy-prometheus-port")
    assert key == (str(port) if port and not daemon_set else None)
    if daemon_set:
        assert listeners(rendered) - {("127.0.0.1", 9878)} == ({("0.0.0.0", port)} if port else set())
        service = rendered.get("Service/cilium-envoy")
        assert (service and service["spec"]["ports"][0]["port"]) == port


@pytest.mark.parametrize("daemon_set", [False, True])
def test_only_the_container_that_runs_envoy_may_bind_low_ports(daemon_set):
    rendered = with_envoy(daemonSet=daemon_set, keepNetBindService=True)
    of_the_agent = container(rendered, AGENTS)["securityContext"]["capabilities"]["add"]
    assert ("NET_BIND_SERVICE" in of_the_agent) != daemon_set
    if daemon_set:
        assert "NET_BIND_SERVICE" in container(rendered)["securityContext"]["capabilities"]["add"]
        assert container(rendered)["args"][0] == "--keep-cap-net-bind-service"


def test_its_privileges_are_the_listed_ones_or_all():
    listed = container(with_envoy(capabilities=["PERFMON", "NET_ADMIN", "BPF"]))["securityContext"]
    assert listed["capabilities"] == {"add": ["BPF", "NET_ADMIN", "PERFMON"], "drop": ["ALL"]}
    assert container(with_envoy(privileged=True))["securityContext"] == {"privileged": True}


def test_a_log_format_stays_text_in_the_bootstrap():
    text = '"}, $(HOME) \\ %v'
    assert bootstrap(with_envoy(logFormat=text))["applicationLogConfig"]["logFormat"] == {"textFormat": text}
    fields = {"message": "%j"}
    assert bootstrap(with_envoy(logFormatJson=fields))["applicationLogConfig"]["logFormat"] == {"jsonFormat": fields}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (apart(capabilities=["NET_ADMIN"]), "SYS_ADMIN or BPF"),
        (apart(capabilities=["CAP_NET_ADMIN", "BPF"]), "without CAP_"),
        (apart(connectTimeoutSeconds=0), "from 1 to"),
        (apart(metrics={"port": 9962}), "belongs to Cilium"),
        (apart(daemonSet=False, metrics={"port": 10250}), "belongs to the kubelet"),
        (apart(metrics={"port": 80}), "keepNetBindService"),
        (apart(logFormatJson={"message": "%v"}), "Use %j"),
        (apart(logFormatJson={"message": "%j"}, logFormat="%v"), "only one"),
        (apart("1.17.18", streamIdleTimeoutSeconds=5), "Use 1.18 or later"),
        (apart("1.16.19", logLevel="debug"), "Use 1.17 or later"),
    ],
)
def test_what_would_not_start_is_refused(settings, words):
    (refusal,) = errors(**settings)
    assert refusal.startswith("cilium.envoy") and words in refusal


def test_a_raw_key_may_not_contradict_its_setting():
    with pytest.raises(ConfigError, match="idleTimeoutSeconds alone"):
        config(cilium={"envoy": {"idleTimeoutSeconds": 5}, "extraConfig": {"proxy-idle-timeout-seconds": 6}})


@pytest.mark.parametrize(
    ("settings", "idle"),
    [
        ({"daemonSet": False, "idleTimeoutSeconds": 5, "logLevel": "debug", "metrics": {"port": 9970}}, []),
        ({"daemonSet": False, "logFormat": "%v", "privileged": True}, ["logFormat", "privileged"]),
        ({"privileged": True, "capabilities": ["BPF"]}, ["capabilities"]),
        ({"capabilities": ["NET_ADMIN", "BPF", "NET_BIND_SERVICE"]}, ["capabilities"]),
        ({"metrics": {"enable": False, "port": 9970}}, ["metrics.port"]),
    ],
)
def test_a_setting_with_no_effect_gets_a_warning(settings, idle):
    found = [line.partition(":")[0] for line in warnings(**apart("1.18.17", **settings))]
    assert found == [f"cilium.envoy.{name}" for name in idle]
