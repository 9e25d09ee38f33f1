"""What agent and operator run with, given their ConfigMap, variables, flags and defaults."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.adoption import agent_settings, key_values
from eyewall.config import cilium_keys, versions
from tests.unit.support import seeded

VERSION = versions.parse_version("1.18.12")
KEYS = cilium_keys.keys_of(VERSION.series)
ONE_OF_EACH_TYPE = list({key.types[:1]: key for key in KEYS.values()}.values())


def differences(before, after, version=VERSION):
    return agent_settings.differences(*(agent_settings.effective(data, version) for data in (before, after)))


def of_the_agent(key, data, **container):
    return agent_settings.effective(data, VERSION, agent=container).values["agent"][key]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"enable-sctp": "false", "bpf-lb-map-max": "65536"}, {}),
        ({"debug": "1"}, {"Debug": " true\n"}),
        ({"identity-gc-interval": "90s"}, {"identity-gc-interval": "1m30s"}),
        ({"devices": "eth0,eth1"}, {"devices": "eth0 eth1"}),
        ({"monitor-aggregation-level": "low"}, {"monitor-aggregation": "low"}),
        ({"tunnel-port": "8472"}, {}),
        ({"kube-proxy-replacement": "true", "bpf-lb-sock": "false"}, {"kube-proxy-replacement": "true"}),
        ({"enable-hubble": "false", "hubble-listen-address": ":1"}, {"enable-hubble": "false"}),
        ({"no-such-key": "a"}, {}),
    ],
)
def test_the_same_effect_is_no_difference(before, after):
    assert differences(before, after) == []


@pytest.mark.parametrize(
    ("before", "after", "line"),
    [
        ({"enable-sctp": "true"}, {}, 'enable-sctp: "true" -> "false"'),
        ({}, {"tunnel-port": "4789"}, 'tunnel-port: "8472" -> "4789"'),
        # Writing the flag's default turns the sizing by memory off.
        ({}, {"bpf-ct-global-tcp-max": "524288"}, 'bpf-ct-global-tcp-max: "(automatic)" -> "524288"'),
        ({"kvstore-opt": "a=b"}, {}, "kvstore-opt: changes (the values may hold a secret)"),
    ],
)
def test_another_effect_is_one_line(before, after, line):
    assert list(map(str, differences(before, after))) == [line]


@pytest.mark.parametrize(("address", "count"), [("0.0.0.0:10256", 0), ("[::]:10256", 0), ("127.0.0.1:10256", 1)])
def test_a_health_address_is_compared_by_where_it_listens(address, count):
    def keys(text):
        return {"kube-proxy-replacement": "true", "kube-proxy-replacement-healthz-bind-address": text}

    assert len(differences(keys(address), keys(":10256"))) == count


def test_an_unknown_default_is_never_taken_for_equal():
    (found,) = differences({"enable-sctp": "false"}, {}, versions.parse_version("1.16.19"))
    assert str(found) == 'enable-sctp: "false" -> its default'


def test_a_flag_wins_over_a_variable_and_that_over_the_config_map():
    data, env = {"mtu": "1"}, [{"name": "CILIUM_MTU", "value": "2"}]
    assert of_the_agent("mtu", data) == "1"
    assert of_the_agent("mtu", data, env=env) == "2"
    assert of_the_agent("mtu", data, env=env, args=["--mtu=3"]) == "3"
    assert of_the_agent("mtu", data, env=[{"name": "SIZE", "value": "4"}], args=["--mtu", "$(SIZE)"]) == "4"
    assert of_the_agent("devices", {"devices": "a"}, args=["--devices=b", "--devices=c,d"]) == "b c d"


def test_a_variable_from_a_secret_equals_nothing_that_can_be_written():
    env = [{"name": "CILIUM_MTU", "valueFrom": {"secretKeyRef": {"name": "own", "key": "mtu"}}}]
    assert of_the_agent("mtu", {}, env=env) == agent_settings.FROM_ELSEWHERE


@seeded(400)
@given(st.sampled_from(ONE_OF_EACH_TYPE), st.text(' 0159.-+xehmsnu,={}":atTF', max_size=12) | st.text(max_size=6))
def test_a_spelling_is_final_and_as_valid_as_the_text(key, text):
    normal = key_values.normal(key, text)
    assert key_values.normal(key, normal) == normal
    assert cilium_keys.unmet_type(key, text) or not cilium_keys.unmet_type(key, normal)


@seeded(100)
@given(*[st.integers(0, 5000)] * 3)
def test_durations_are_equal_by_their_length(minutes, seconds, other):
    key = KEYS["identity-gc-interval"]
    is_equal = key_values.normal(key, f"{minutes}m{seconds}s") == key_values.normal(key, f"{60 * minutes + other}s")
    assert is_equal == (seconds == other)
