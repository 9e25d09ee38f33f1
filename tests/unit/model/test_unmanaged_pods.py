"""The operator's restart of pods that Cilium does not manage."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.config.cilium_options.chaining import INTERVAL_KEY, SELECTOR_KEY
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.unmanaged_pods import parse_selector
from tests.unit.support import config, errors, objects, seeded, warnings


def keys(version="1.18.17", **pods):
    options = cilium_options(config(cilium={"version": version, "unmanagedPods": pods}))
    return options.get(INTERVAL_KEY), options.get(SELECTOR_KEY)


def test_the_keys_in_each_versions_spelling():
    assert keys() == (None, None)
    assert keys(intervalSeconds=60, selector="tier=web") == ("60", "tier=web")
    assert keys("1.19.11", intervalSeconds=60, selector="*") == ("60s", " ")
    assert keys(restart=False) == keys("1.20.5", restart=False) == ("0", None)


@pytest.mark.parametrize("naming", ["typhoon", "upstream"])
def test_the_operator_may_delete_pods_only_while_it_restarts_them(naming):
    def may_delete(**cilium):
        rules = objects(naming=naming, cilium=cilium)["ClusterRole/cilium-operator"]["rules"]
        return any("pods" in rule["resources"] and "delete" in rule["verbs"] for rule in rules)

    assert (may_delete(), may_delete(unmanagedPods={"restart": False})) == (True, False)


def test_a_raw_interval_may_not_turn_it_back_on():
    off = {"unmanagedPods": {"restart": False}}
    assert "may delete no pod" in errors(cilium=off | {"extraConfig": {INTERVAL_KEY: 15}})[0]
    assert warnings(cilium=off | {"extraConfig": {INTERVAL_KEY: 0}}) == []
    assert "restart is false" in warnings(cilium={"unmanagedPods": {"restart": False, "selector": "a"}})[0]


@pytest.mark.parametrize("selector", ["a", "!a", "a=", "example.com/a==b, c != d", "a in (b, c),d notin (e)"])
def test_a_selector_is_kept_as_written(selector):
    assert parse_selector(selector) == selector


@pytest.mark.parametrize(
    "selector", ["a=b,", "a b", "a in b", "a in (b", "!a=b", "a=b c", "a=-b", "a=b\n", " ", {"a": "b"}]
)
def test_what_the_api_server_would_refuse_is_refused(selector):
    assert "is not a label selector" in errors(cilium={"unmanagedPods": {"selector": selector}})[0]


@seeded(200)
@given(
    st.lists(st.sampled_from(["a", "b.c/d", "=", "!", ",", "(", ")", " ", " in ", "\n", "é"]), max_size=7).map("".join)
)
def test_an_accepted_selector_is_one_line_with_whole_sets(text):
    with contextlib.suppress(ValueError):
        parse_selector(text)
        assert text.isascii()
        assert text.isprintable()
        assert text.count("(") == text.count(")") <= text.count(" in ")
