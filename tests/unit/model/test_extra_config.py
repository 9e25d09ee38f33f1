"""Raw keys: their names, their types, and the combinations that stop the agent."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.config import ConfigError, cilium_keys, versions
from eyewall.config.checks import cilium_fatal
from eyewall.config.cilium_keys import Key, unmet_type
from eyewall.config.model import ClusterSettings
from sandbox.cilium import programs
from tests.conformance import fatal_examples
from tests.unit.support import config, errors, seeded, warnings

NEWEST = {series: str(entry.newest) for series, entry in versions.CILIUM_SERIES.items()}


def raw(keys, series="1.18", **cilium):
    return {"cilium": {"version": NEWEST[series], "extraConfig": keys, **cilium}}


def about(key, messages):
    return " ".join(message for message in messages if message.startswith(f"cilium.extraConfig.{key}:"))


@pytest.mark.parametrize("series", NEWEST)
@pytest.mark.parametrize(
    ("key", "value", "fix"),
    [
        ("identity-gc-interval", "soon", "duration"),
        ("identity-gc-interval", 15, "with its unit"),
        ("bpf-lb-map-max", "lots", "whole number"),
        ("bpf-lb-map-max", "64k", "whole number"),
        ("bpf-lb-map-max", "0100", "leading zero"),
        ("gops-port", 65536, "from 0 to 65535"),
        ("enable-host-firewall", "yes", "true or false"),
        ("enable-host-firewall", "", "true or false"),
        ("bpf-map-dynamic-size-ratio", "1%", "a number"),
    ],
)
def test_a_value_of_the_wrong_type_is_refused(series, key, value, fix):
    (message,) = errors(**raw({key: value}, series))
    assert message.startswith(f"cilium.extraConfig.{key}: is {json.dumps(str(value))}")
    assert fix in message


def test_a_type_follows_the_version():
    key = "unmanaged-pod-watcher-interval"
    assert not about(key, warnings(**raw({key: 15}, "1.18")))
    assert not about(key, warnings(**raw({key: "15s"}, "1.20")))
    assert "whole number" in about(key, errors(**raw({key: "15s"}, "1.18")))
    assert "duration" in about(key, errors(**raw({key: 15}, "1.20")))


@pytest.mark.parametrize(
    ("key", "value", "series", "words"),
    [
        ("routing-mode", "native", "1.18", "belongs to cilium.routingMode"),
        ("agent-health-port", 9879, "1.18", "cannot be changed"),
        ("tunnel", "geneve", "1.18", "was removed"),
        ("k8s-service-host", "api.example.com", "1.18", "Set apiserver"),
        ("enable-k8s-terminating-endpoint", True, "1.18", "1.16, 1.17 only"),
        ("kvstore-opt", '{"a": 1}', "1.18", "JSON object"),
        ("enable-ip-masq-agent", True, "1.18", "not mounted"),
        ("enable-ipsec", True, "1.18", "no IPsec key"),
        ("enable-policy", "strict", "1.18", "default, always or never"),
        ("write-cni-conf-when-ready", "/etc/cni/net.d/05.conflist", "1.18", "never get a pod network"),
    ],
)
def test_a_key_that_cannot_work_is_refused(key, value, series, words):
    assert words in about(key, errors(**raw({key: value}, series)))


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("bpf-lb-map-maks", 1, "Did you mean bpf-lb-map-max?"),
        ("enable-recorder", True, "deprecated"),
        ("enable-gateway-api", True, "Declare that yourself"),
        ("clean-cilium-state", True, "every restart"),
        ("enable-policy", "always", "DNS included"),
        ("enable-bbr", True, "BPF host routing"),
    ],
)
def test_a_doubtful_key_gets_a_warning(key, value, words):
    assert words in about(key, warnings(**raw({key: value})))


def test_sound_keys_pass_in_silence():
    keys = {"enable-gateway-api": False, "enable-bandwidth-manager": True, "enable-bbr": True, "kvstore-opt": "a=b,c=d"}
    assert [line for line in warnings(**raw(keys, kubeProxyReplacement="full")) if "extraConfig" in line] == []


def test_every_fatal_rule_has_an_example_for_the_real_agent():
    assert fatal_examples.EXAMPLES.keys() == cilium_fatal.RULES.keys()


@pytest.mark.parametrize("rule", cilium_fatal.RULES)
def test_a_fatal_rule_is_reported_on_its_setting(rule):
    examples = [fatal_examples.settings_of(rule, {"cilium": {"version": version}}) for version in NEWEST.values()]
    broken = [found for found in examples if rule in cilium_fatal.broken_rules(ClusterSettings.model_validate(found))]
    assert broken
    for settings in broken:
        setting = cilium_fatal.RULES[rule].setting
        assert any(line.startswith(f"{setting}:") and "stops every agent" in line for line in errors(**settings))


@seeded(300)
@given(
    st.sampled_from(sorted(cilium_keys.keys_of("1.18"))),
    st.text() | st.from_regex(r"[-+0-9.xehms{}=,]{0,12}", fullmatch=True),
)
def test_any_value_is_accepted_or_refused_without_a_crash(key, value):
    try:
        accepted = config(**raw({key: value}))
    except ConfigError as refusal:
        assert refusal.problems
    else:
        assert accepted.cilium.extra_config == {key: value}


@seeded(200)
@given(st.integers(-(2**65), 2**65), st.sampled_from([8, 16, 32, 64]))
def test_a_whole_number_is_accepted_exactly_when_it_fits(number, bits):
    for text in (str(number), hex(number)):
        assert (unmet_type(Key((f"uint{bits}",), False), text) is None) == (0 <= number < 2**bits)
        assert (unmet_type(Key((f"int{bits}",), False), text) is None) == (-(2**bits) <= 2 * number < 2**bits)


@pytest.mark.parametrize(
    ("text", "fits"), [("0", True), ("1h30m", True), ("-.5s", True), ("1d", False), ("5 s", False), ("3000000h", False)]
)
def test_a_duration_is_gos(text, fits):
    assert (unmet_type(Key(("duration",), False), text) is None) == fits


def test_each_minor_that_can_be_built_has_a_table_from_its_pinned_release():
    assert programs.buildable() == {series: version for series, version in NEWEST.items() if series != "1.16"}
    for series, version in programs.buildable().items():
        table = json.loads((cilium_keys.TABLES / f"{series}.json").read_text())
        assert (table["format"], table["source"]) == (cilium_keys.FORMAT, f"the flags of {version}")


def test_no_table_is_read_without_raw_keys():
    script = (
        "from eyewall.config import ClusterConfig, cilium_keys\n"
        "ClusterConfig()\n"
        "print(cilium_keys.keys_of.cache_info())"
    )
    assert "misses=0" in subprocess.check_output([sys.executable, "-c", script], text=True)
