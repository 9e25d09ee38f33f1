"""The table of Cilium's options, and raw keys beside their typed settings."""

import pytest

from eyewall.changes import effective, guarded
from eyewall.changes.snapshot import Snapshot
from eyewall.config import allowances, base, cilium_keys, versions
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.cilium_options.option import Refused
from eyewall.config.cilium_options.table import BY_KEY, OPTIONS
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import errors_in
from tests.unit.support import config, errors, judge

HOST_ONLY = "bpf-lb-sock-hostns-only"


def test_a_key_and_a_chart_value_each_have_one_row():
    paths = [path for option in OPTIONS for path in option.chart]
    assert (len(BY_KEY), len(set(paths))) == (len(OPTIONS), len(paths))


def test_a_row_names_a_setting_that_exists():
    assert {option.setting for option in OPTIONS} - {None} <= {path for path, _ in base.walk(ClusterSettings)}


@pytest.mark.parametrize("series", versions.CILIUM_SERIES)
def test_a_row_writes_its_key_only_for_versions_that_know_it(series):
    version = versions.CILIUM_SERIES[series].newest
    written = {
        option.key for option in OPTIONS if option.is_known_to(version) and (option.value or option.copies_its_setting)
    }
    assert written - cilium_keys.keys_of(series).keys() == set()


def test_allow_changes_knows_exactly_the_guarded_settings():
    options = {option.name for option in OPTIONS if isinstance(option.change, Refused)}
    assert {*allowances.GUARDED, *options} == guarded.RULES.keys()


@pytest.mark.parametrize(
    ("cilium", "key", "value"),
    [
        ({}, HOST_ONLY, "true"),
        ({"socketLbHostNamespaceOnly": True}, HOST_ONLY, "True"),
        ({"socketLbHostNamespaceOnly": False}, HOST_ONLY, "0"),
        ({}, "cni-exclusive", "false"),
        ({"devices": ["eth0", "eth1"]}, "devices", "eth0,eth1"),
        ({"mtu": 1400}, "mtu", "1400"),
        ({}, "routing-mode", "tunnel"),
        ({}, "enable-ipv6", "false"),
    ],
)
def test_a_raw_key_that_contradicts_nothing_is_written_as_it_is(cilium, key, value):
    assert cilium_options(config(cilium=cilium | {"extraConfig": {key: value}}))[key] == value


@pytest.mark.parametrize(
    ("cilium", "key", "value", "words"),
    [
        (
            {"socketLbHostNamespaceOnly": False},
            HOST_ONLY,
            True,
            'while cilium.socketLbHostNamespaceOnly makes it "false"',
        ),
        ({"mtu": 1400}, "mtu", 1300, 'is "1300", while cilium.mtu makes it "1400"'),
        ({}, "enable-ipv6", True, "belongs to podCidr"),
    ],
)
def test_a_contradiction_is_refused_with_both_names(cilium, key, value, words):
    (message,) = errors(cilium=cilium | {"extraConfig": {key: value}})
    assert message.startswith(f"cilium.extraConfig.{key}: ") and words in message


def test_a_record_and_an_allowance_under_a_raw_keys_name_count_for_its_setting():
    stored = '{"format": 1, "values": {"cilium.extraConfig.tunnel-port": "4789"}}'
    old, new = Snapshot.from_json(stored), effective.snapshot_of(config())
    assert [problem.setting for problem in errors_in(judge(old, new))] == ["cilium.tunnelPort"]
    entries = config(allowChanges=["cilium.extraConfig.tunnel-port=8472"]).allow_changes
    assert errors_in(judge(old, new, entries)) == []
