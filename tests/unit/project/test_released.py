"""What stacks and programs depend on. A line may be added to these lists, and never changed or removed."""

import inspect
from pathlib import Path

import pytest

from eyewall import components, testing
from eyewall.components import program
from eyewall.config import base
from eyewall.config.model import ClusterSettings
from tests.unit.support import config

HERE = Path(__file__).parent
FOLLOWS_THE_NAMING = [
    {
        "cilium": {
            "kubeProxyReplacement": "full",
            "hubble": {"relay": {"enable": True}},
            "ipPools": {"lan": {"blocks": "192.0.2.0/28"}},
            "l2Announcements": {"enable": True},
        },
        "monitors": {"prometheus": {"enable": True}, "dns": {"karmada": {"enable": True}}},
        "bootstrap": {"enable": True, "etcdServers": ["etcd.example.com"]},
    },
    {"monitors": {"serviceMap": {"source": "socket"}}},
    {"networking": "flannel"},
    {
        "cilium": {
            "hubble": {
                "relay": {"enable": True, "tls": {"enable": True}},
                "ui": {
                    "enable": True,
                    "ingress": {"enable": True, "hosts": "hubble.example.com"},
                    "route": {"enable": True, "parents": [{"name": "inner"}]},
                },
            }
        }
    },
    {"naming": "upstream", "cilium": {"hubble": {"relay": {"enable": True}}}},
]
# Dashboards query these names and users' objects refer to them, so they are the chart's under either naming.
KEEPS_THE_CHARTS_NAMES = [
    {
        "cilium": {"envoy": {"daemonSet": True}, "hubble": {"relay": {"enable": True, "metrics": True}}},
        "monitors": {"prometheus": {"network": True}, "dashboard": {"enable": True}},
    },
    *(
        {
            "cilium": {
                "version": version,
                "kubeProxyReplacement": "full",
                "gatewayApi": {"enable": True},
                "ingress": {"enable": True},
                "ipMasqAgent": {"enable": True},
                "operatorDisruptionBudget": True,
            }
        }
        for version in ("1.18.17", "1.20.5")
    ),
]
EVERYTHING = [*FOLLOWS_THE_NAMING, *KEEPS_THE_CHARTS_NAMES]


def identities():
    """Each resource's URN, which holds its Pulumi name, type and parents, and whatever else would replace it."""
    lines = set()
    for settings in EVERYTHING:
        for found in testing.record_stack(config(**settings)).resources:
            inputs = found.inputs if found.is_object else {}
            selector = inputs.get("spec", {}).get("selector", {})
            fixed = [
                inputs.get("metadata", {}).get("name"),
                inputs.get("roleRef", {}).get("name"),
                ",".join(f"{key}={value}" for key, value in selector.get("matchLabels", {}).items()),
            ]
            lines.add(" ".join(filter(None, [found.urn.split("::", 2)[2], *fixed])))
    return lines


def released(name):
    return set((HERE / name).read_text().splitlines())


def test_pulumi_names_and_selectors_are_frozen():
    assert identities() == released("resources.txt")


def test_settings_are_frozen():
    assert {path for path, _ in base.walk(ClusterSettings)} == released("settings.txt")


def test_outputs_are_frozen():
    outputs = {}
    testing.record(lambda: outputs.update(program.declare(config(), {})))
    assert outputs.keys() == {
        "apiserverEndpoint",
        "apiserverEndpointSource",
        "clusterDnsIp",
        "clusterDnsIps",
        "clusterDomain",
        "firewallPorts",
        "kubeProxyReplacement",
        "nodeCapacity",
    }


def test_the_networks_signature():
    name, settings, *keywords = inspect.signature(components.ClusterNetwork).parameters.values()
    assert (name.name, settings.name) == ("name", "config")
    assert {"kubeconfig", "context", "apiserver_host", "opts"} <= {keyword.name for keyword in keywords}
    assert {(keyword.kind, keyword.default) for keyword in keywords} == {(inspect.Parameter.KEYWORD_ONLY, None)}


@pytest.mark.parametrize("name", ["Cilium", "Flannel", "CoreDNS", "KubeProxy", "ServiceMapMonitor", "DnsDetector"])
def test_a_component_works_alone(name):
    recorded = testing.record(lambda: getattr(components, name)("alone", config(), None)).resources
    kinds = {found.inputs["kind"] for found in recorded if found.is_object}
    assert "ServiceAccount" in kinds
    assert kinds & {"DaemonSet", "Deployment"}
