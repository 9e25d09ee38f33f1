"""The features of a running Cilium that Eyewall cannot carry. They are found in what runs, not in Helm's values."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from eyewall.changes.adoption import agent_settings, ip_masq, pod_extras
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.hubble import CERTIFICATES, own_ui
from eyewall.changes.adoption.install import Install, main_container, pod_of
from eyewall.changes.facts import Json, listed
from eyewall.config import cilium_keys, constants, versions
from eyewall.config.chaining import PORTMAP_INSTALLER
from eyewall.config.names import UPSTREAM

CLUSTER_MESH_SECRET = "cilium-clustermesh"


class Feature(NamedTuple):
    name: str
    evidence: str
    """What shows it, by name. It quotes no value."""
    chart_value: str
    """The chart's value that brings it."""

    def __str__(self) -> str:
        return f"{self.name} ({self.evidence}; the chart's {self.chart_value})"


class _Signs(NamedTuple):
    """Any one of them shows the feature."""

    name: str
    chart_value: str
    keys: Mapping[str, Callable[[str], bool]] = {}
    volumes: tuple[str, ...] = ()
    containers: tuple[str, ...] = ()
    workloads: tuple[str, ...] = ()


def _is_on(text: str) -> bool:
    return text in cilium_keys.TRUE_WORDS


def _other_than(*usual: str) -> Callable[[str], bool]:
    return lambda text: text not in ("", *usual)


_CLOUD_IPAM = ("eni", "azure", "alibabacloud")
_SIGNS = (
    _Signs(
        "Envoy's node locality",
        "envoy.nodeLocality",
        volumes=("envoy-config-locality",),
        containers=("lookup-bootstrap-locality",),
    ),
    _Signs(
        "Cluster Mesh",
        "clustermesh",
        {"clustermesh-enable-endpoint-sync": _is_on, "clustermesh-enable-mcs-api": _is_on},
        workloads=("clustermesh-apiserver",),
    ),
    _Signs("IPsec", "encryption.type", {"enable-ipsec": _is_on}, ("cilium-ipsec-secrets",)),
    _Signs("ztunnel", "encryption.type", {"enable-ztunnel": _is_on}, ("cilium-ztunnel-secrets",)),
    _Signs("cloud IPAM", "eni, azure or alibabacloud", {"ipam": _CLOUD_IPAM.__contains__}),
    _Signs(
        "IPAM other than cluster-pool or kubernetes",
        "ipam.mode",
        {"ipam": _other_than("cluster-pool", "kubernetes", *_CLOUD_IPAM)},
    ),
    _Signs(
        "a kvstore",
        "etcd or identityAllocationMode",
        {"kvstore": _other_than(), "identity-allocation-mode": _other_than("crd")},
        ("etcd-config-path", "etcd-secrets"),
    ),
    _Signs("SPIRE", "authentication.mutual.spire", {"mesh-auth-mutual-enabled": _is_on}, ("spire-agent-socket",)),
    _Signs(
        "node init",
        "nodeinit",
        volumes=("cilium-bootstrap-file-dir",),
        containers=("wait-for-node-init",),
        workloads=("cilium-node-init",),
    ),
    _Signs("ip-masq-agent", "ipMasqAgent", volumes=("ip-masq-agent",)),
    _Signs("a custom CNI configuration", "cni.configMap", volumes=("cni-configuration",)),
    _Signs("MetalLB's BGP", "bgp", volumes=("bgp-config-path",)),
    _Signs("Hubble's dynamic exporter", "hubble.export.dynamic", volumes=("hubble-flowlog-config",)),
    _Signs("Hubble's dynamic metrics", "hubble.metrics.dynamic", volumes=("hubble-dynamic-metrics-config",)),
    _Signs("TLS for Hubble's metrics", "hubble.metrics.tls", volumes=("hubble-metrics-tls",)),
    _Signs("TLS for the operator's metrics", "operator.prometheus.tls", volumes=("prometheus-tls",)),
    _Signs("Hubble without TLS", "hubble.tls.enabled", {"hubble-disable-tls": _is_on}),
    _Signs("certificates by CronJob", "hubble.tls.auto.method", workloads=("hubble-generate-certs",)),
    _Signs(
        "a secrets namespace of your own",
        "tls.secretsNamespace or bgpControlPlane.secretsNamespace",
        {
            "policy-secrets-namespace": _other_than(UPSTREAM.policy_secrets.namespace),
            "bgp-secrets-namespace": _other_than(constants.NAMESPACE),
        },
    ),
    _Signs("the standalone DNS proxy", "standaloneDnsProxy", {"enable-standalone-dns-proxy": _is_on}),
    _Signs("datapath plugins", "datapathPlugins", {"enable-datapath-plugins": _is_on}),
    _Signs("ClusterNetworkPolicy", "k8sClusterNetworkPolicy", {"enable-k8s-cluster-network-policy": _is_on}),
    _Signs("a kubeconfig from the node", "kubeConfigPath", volumes=("kube-config",)),
    _Signs("the monitor sidecar", "monitor", containers=("cilium-monitor",)),
    _Signs("a wait for kube-proxy", "waitForKubeProxy", containers=("wait-for-kube-proxy",)),
)
EXPLAINED = {name for signs in _SIGNS for name in (*signs.volumes, *signs.containers)} | {PORTMAP_INSTALLER}


def unsupported(install: Install) -> list[Feature]:
    """Empty for an install that is not the chart's.

    A flag or variable that sets one of Cilium's keys is no feature, since `cilium.extraConfig` can carry it.
    """
    if not install.is_from_the_chart:
        return []
    settings = _settings(install)
    found = [
        *(
            Feature(signs.name, each, signs.chart_value)
            for signs in _SIGNS
            for each in _shown(signs, install, settings)
        ),
        *_from_secrets(install),
        *(Feature(*extra) for extra in pod_extras.of(install, EXPLAINED)),
    ]
    by_name: dict[tuple[str, str], list[str]] = {}
    for feature in found:
        by_name.setdefault((feature.name, feature.chart_value), []).append(feature.evidence)
    return [Feature(name, listed(list(dict.fromkeys(each))), value) for (name, value), each in by_name.items()]


def _settings(install: Install) -> dict[str, str]:
    agent = main_container(install.agents, UPSTREAM.cilium.agent_container)
    operator = main_container(install.operator, UPSTREAM.cilium.operator)
    version = versions.version_in_tag(dig(agent, "image") or "")
    if not version or version.series not in versions.CILIUM_SERIES:
        version = versions.DEFAULT_CILIUM
    written = agent_settings.effective(install.settings, version, agent=agent, operator=operator).written
    return {key: text.strip() for key, text in {**install.settings, **written["operator"], **written["agent"]}.items()}


def _shown(signs: _Signs, install: Install, settings: Mapping[str, str]) -> Iterator[str]:
    if signs.chart_value == "ipMasqAgent" and ip_masq.is_mounted(install.agents):
        # Only a file from somewhere else cannot be carried.
        return
    yield from (f"the key {key}" for key, shows in signs.keys.items() if shows(settings.get(key, "")))
    for workload in pod_extras.workloads(install):
        pod = pod_of(workload)
        yield from (f"the volume {each['name']}" for each in pod.get("volumes") or () if each["name"] in signs.volumes)
        containers = [*(pod.get("initContainers") or ()), *pod["containers"]]
        yield from (f"the container {each['name']}" for each in containers if each["name"] in signs.containers)
    for each in install.objects:
        name = each["metadata"]["name"]
        if each["kind"] in ("CronJob", "DaemonSet", "Deployment") and name in signs.workloads:
            yield f"{each['kind']} {name}"


def _from_secrets(install: Install) -> Iterator[Feature]:
    if install.find("Secret", CLUSTER_MESH_SECRET):
        yield Feature("Cluster Mesh", f"Secret {CLUSTER_MESH_SECRET}", "clustermesh")
    hubble = UPSTREAM.hubble
    certificates = [each for name in CERTIFICATES if (each := install.find("Secret", name))]
    for secret in certificates:
        evidence = f"Secret {secret['metadata']['name']}"
        if dig(secret, "metadata", "annotations", "cert-manager.io/certificate-name"):
            yield Feature("certificates by cert-manager", evidence, "hubble.tls.auto.method")
        elif not install.find("Secret", hubble.authority_secret):
            yield Feature("certificates of your own", f"{evidence} without {hubble.authority_secret}", "hubble.tls")
    relay = install.find("Deployment", hubble.relay)
    for workload, volume, usual in (
        (install.agents, "hubble-tls", hubble.server_secret),
        (relay, "tls", hubble.relay_secret),
        (own_ui(install), "hubble-ui-client-certs", UPSTREAM.hubble_ui.secret),
    ):
        for name in _sources(workload, volume):
            if name not in (usual, hubble.relay_server_secret):
                yield Feature("certificates of your own", f"{name} in the volume {volume}", "hubble.tls")
    rules = dig(install.find("ClusterRole", UPSTREAM.cilium.agent_account), "rules") or ()
    if any("secrets" in (rule.get("resources") or ()) for rule in rules):
        yield Feature(
            "policies that read Secrets in any namespace",
            f"ClusterRole {UPSTREAM.cilium.agent_account}",
            "tls.readSecretsOnlyFromSecretsNamespace or tls.secretsBackend",
        )


def _sources(workload: Json | None, name: str) -> Iterator[str]:
    for volume in (each for each in pod_of(workload).get("volumes") or () if each["name"] == name):
        for source in dig(volume, "projected", "sources") or [volume]:
            named = source.get("secret") or source.get("configMap") or {}
            yield named.get("name") or named.get("secretName") or "another source"
