"""What surrounds the path probes: their network policy, and the warnings about their settings."""

import re

import pytest
import yaml

from eyewall import testing
from eyewall.changes.effective import snapshot_of
from eyewall.changes.statements import statements
from eyewall.components import DnsDetector
from eyewall.components.monitors.alerts.rules import rule_groups
from eyewall.config.names import TYPHOON
from eyewall.config.path_policy import ALLOW_ONLY_KEY, POLICIES_KEY
from sandbox import REPOSITORY
from tests.unit.support import config, objects, warnings

NAME = TYPHOON.dns_detector.name
POLICY = f"CiliumNetworkPolicy/{NAME}"
FLANNEL = {"networking": "flannel"}


def paths(**settings):
    return {"monitors": {"dns": {"paths": settings}}}


def keys(extra_config):
    return {"cilium": {"extraConfig": extra_config}}


def about_paths(**settings):
    return [line for line in warnings(**settings) if line.startswith("monitors.")]


@pytest.mark.parametrize("naming", ["typhoon", "upstream"])
def test_the_policy_allows_the_probes_between_detectors_and_denies_nothing(naming):
    rendered = objects(naming=naming)
    detectors = {"matchLabels": rendered[f"DaemonSet/{NAME}"]["spec"]["selector"]["matchLabels"]}
    ports = [{"ports": [{"port": "8473", "protocol": "UDP"}, {"port": "8473", "protocol": "TCP"}]}]
    assert rendered[POLICY]["spec"] == {
        "endpointSelector": detectors,
        "enableDefaultDeny": {"ingress": False, "egress": False},
        "ingress": [{"fromEndpoints": [detectors], "toPorts": ports}],
        "egress": [{"toEndpoints": [detectors], "toPorts": ports}],
    }


def test_no_other_policy_of_ours_selects_the_detectors():
    rendered = objects(cilium={"hubble": {"relay": {"enable": True}, "ui": {"enable": True}}})
    labels = rendered[f"DaemonSet/{NAME}"]["spec"]["template"]["metadata"]["labels"]
    selectors = {name: each["spec"]["endpointSelector"] for name, each in rendered.items() if "NetworkPolicy/" in name}
    assert len(selectors) > 1
    assert [name for name, each in selectors.items() if each["matchLabels"].items() <= labels.items()] == [POLICY]


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        (paths(enable=False), None),
        (paths(networkPolicy=False), None),
        (FLANNEL, None),
        ({"networking": "none"}, None),
        (keys({ALLOW_ONLY_KEY: "false"}) | paths(networkPolicy=False), None),
        (keys({ALLOW_ONLY_KEY: "false"}), "would deny the detectors DNS"),
        (keys({ALLOW_ONLY_KEY: "0"}), "would deny the detectors DNS"),
        (keys({POLICIES_KEY: "false", "enable-policy": "always"}), "Cilium would not read it"),
        (FLANNEL | paths(networkPolicy=True), "no effect, since networking is flannel"),
        (paths(enable=False, networkPolicy=True), "no effect, since the path probes are off"),
        ({"monitors": {"dns": {"enable": False, "paths": {"enable": True}}}}, "no effect, since the detector is off"),
    ],
)
def test_where_there_is_no_policy_a_setting_that_asks_for_one_warns(settings, warning):
    assert [name for name in objects(**settings) if name.endswith(f"NetworkPolicy/{NAME}")] == []
    assert [warning in line for line in about_paths(**settings)] == ([True] if warning else [])


@pytest.mark.parametrize("more", [{}, {ALLOW_ONLY_KEY: "false"}])
def test_where_cilium_denies_everything_the_policy_can_only_add(more):
    settings = keys({"enable-policy": "always", **more})
    assert POLICY in objects(**settings)
    assert about_paths(**settings) == []


@pytest.mark.parametrize(("settings", "is_declared"), [({}, False), (paths(networkPolicy=True), True)])
def test_a_detector_alone_needs_cilium_only_on_request(settings, is_declared):
    recorded = testing.record(lambda: DnsDetector("dns", config(**settings)))
    assert any(each["kind"] == "CiliumNetworkPolicy" for each in recorded.objects.values()) is is_declared


def test_the_documented_plain_policy_allows_what_ciliums_does():
    (text,) = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs/alerts.md").read_text(), re.DOTALL)
    spec, detectors = yaml.safe_load(text)["spec"], {"matchLabels": TYPHOON.dns_detector.selector}
    ports = [{"port": TYPHOON.dns_detector.path_port, "protocol": each} for each in ("UDP", "TCP")]
    assert spec["podSelector"] == detectors
    assert spec["ingress"] == [{"from": [{"podSelector": detectors}], "ports": ports}]
    assert spec["egress"] == [{"to": [{"podSelector": detectors}], "ports": ports}]


@pytest.mark.parametrize(("cluster", "is_stated"), [({}, True), (FLANNEL, False)])
def test_a_change_of_the_policy_is_stated_only_where_there_is_one(cluster, is_stated):
    old, new = (snapshot_of(config(**cluster, **paths(networkPolicy=each))) for each in (True, False))
    (stated,) = statements(old, new)
    assert ("default deny" in stated.message) is is_stated
    assert not stated.restarts


def test_an_alert_label_that_would_hide_a_path_warns_and_stays_on_the_other_alerts():
    settings = {"monitors": {"prometheus": {"enable": True, "alertLabels": {"peer": "x", "team": "net"}}}}
    (warning,) = warnings(**settings)
    assert "peer is left off the alerts on paths" in warning
    labels = {group["name"]: set(group["rules"][0]["labels"]) for group in rule_groups(config(**settings))}
    assert (labels["eyewall-paths"], labels["eyewall-dns"]) == ({"severity", "team"}, {"severity", "team", "peer"})


def test_without_the_probes_no_alert_reads_their_metrics():
    assert "eyewall_path_" in str(rule_groups(config()))
    off = {"dns": {"paths": {"enable": False}}, "prometheus": {"network": True}}
    assert "eyewall_path_" not in str(rule_groups(config(monitors=off)))


def test_before_admission_policies_the_warning_names_the_rights_on_leases():
    (warning,) = about_paths(kubernetesVersion="1.29.1", **FLANNEL)
    assert "any node's status, and write or delete any Lease in kube-system" in warning
