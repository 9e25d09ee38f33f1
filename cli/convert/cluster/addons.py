"""CoreDNS and kube-proxy: taken over where every setting can be carried, and otherwise left to whoever runs them."""

import re
from collections.abc import Iterator

from eyewall.changes.adoption import addon_extras, corefile, proxy_config, secret_text
from eyewall.changes.adoption.carried import Carried
from eyewall.changes.adoption.corefile_files import mounted_in
from eyewall.changes.adoption.live_settings import cluster_domains
from eyewall.changes.facts import Json
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import Outcome, Value, as_text
from eyewall.cluster import ownership
from eyewall.cluster.installation import Installation
from eyewall.config import constants
from eyewall.config.chaining_modes import MODE, follows_another_cni
from eyewall.config.names import NAMINGS, UPSTREAM, Naming

_COREDNS, _PROXY = UPSTREAM.coredns.name, UPSTREAM.kube_proxy.name
# The start of a label or annotation by which a program marks what it keeps writing.
_KEEPERS = {
    "addon.kops.k8s.io/": "kOps",
    "eks.amazonaws.com/": "EKS",
    "k0s.k0sproject.io/": "k0s",
    "kubernetes.azure.com/": "AKS",
    "meta.helm.sh/": "a Helm release of its own",
    "objectset.rio.cattle.io/": "k3s",
}
# kubespray sets it too, on clusters where no addon manager runs.
_ADDON_MANAGER = "addonmanager.kubernetes.io/mode"


def proxy_config_map(found: Installation) -> Json | None:
    daemon_set = found.find("DaemonSet", _PROXY)
    source = proxy_config.source_of(daemon_set) if daemon_set else None
    return found.find("ConfigMap", source.config_map) if source else None


def _corefile_of(found: Installation, deployment: Json | None) -> str:
    source = corefile.source_of(deployment) if deployment else None
    return found.data(source.config_map).get(source.key, "") if source else ""


def leave_external(conversion: Conversion) -> None:
    """Say what runs. `take_over` follows once the other settings are there to check it against."""
    found = conversion.found
    if service := _dns_service(found):
        conversion.set("coredns.external", True, live.title(service))
        conversion.set("coredns.serviceName", service["metadata"]["name"], live.title(service))
        conversion.set("coredns.serviceIp", service["spec"]["clusterIPs"], live.title(service))
    else:
        conversion.set("coredns.enable", False, "the DNS Service", "the cluster has no DNS Service")
    for source, domain in _domains(conversion):
        if domain:
            conversion.set("clusterDomainSuffix", domain, source)
            break
    is_replaced = conversion.draft.get("cilium.kubeProxyReplacement") == "full"
    if _proxy_is_seen(found) or conversion.recorded("kubeProxy") == "external":
        conversion.set("kubeProxy.external", True, _PROXY)
    elif is_replaced or conversion.recorded("kubeProxy") == "off":
        conversion.set("kubeProxy.enable", False, _PROXY, "none runs")
    else:
        conversion.set("kubeProxy.external", True, _PROXY, "it runs in no pod, or something else serves Services")


def take_over(conversion: Conversion) -> None:
    found = conversion.found
    if conversion.draft.get("coredns.external"):
        deployment = found.find("Deployment", _COREDNS)
        naming = deployment and live.naming_of(deployment, {n: NAMINGS[n].coredns.selector for n in NAMINGS})
        text = _corefile_of(found, deployment)
        mounted = mounted_in(deployment, found.data) if deployment else None
        carried = corefile.read(text, mounted=mounted) if text else Carried({}, ["a Corefile that is in no ConfigMap"])
        if deployment and naming == "upstream":
            carried = carried.losing(addon_extras.of_coredns(deployment))
        _take_over(conversion, "coredns", deployment, naming or None, _without_secrets(carried))
    if conversion.draft.get("kubeProxy.external") and (daemon_set := found.find("DaemonSet", _PROXY)):
        naming = live.naming_of(daemon_set, {n: NAMINGS[n].kube_proxy.selector for n in NAMINGS})
        is_chained = follows_another_cni(as_text(conversion.draft.get(MODE) or ""))
        pod_cidr = [] if is_chained else Value(conversion.draft.get("podCidr")).words()
        carried = proxy_config.read(daemon_set, proxy_config_map(found), pod_cidr)
        if naming == "upstream":
            carried = carried.losing(addon_extras.of_kube_proxy(daemon_set))
        _take_over(conversion, "kubeProxy", daemon_set, naming, _without_secrets(carried))
    namings = {conversion.draft.get(f"{group}.naming") for group in ("coredns", "kubeProxy")} - {None}
    if conversion.draft.get("naming") is None and namings:
        conversion.set("naming", "upstream" if "upstream" in namings else "typhoon", "the selectors")
    for group in ("coredns", "kubeProxy"):
        is_usual = (
            conversion.draft.get(f"{group}.naming") == "upstream" or conversion.draft.get("distribution") == "typhoon"
        )
        if conversion.draft.get(f"{group}.naming") == conversion.draft.get("naming") and (
            is_usual or group == "kubeProxy"
        ):
            conversion.draft.entries.pop((group, "naming"), None)


def _take_over(
    conversion: Conversion, group: str, workload: Json | None, naming: Naming | None, carried: Carried
) -> None:
    draft = conversion.draft
    if {(group, "external"), (group,)} & draft.answers.keys() and draft.get(f"{group}.external"):
        return
    settings = {f"{group}.enable": True, f"{group}.naming": naming, **carried.settings}
    if workload is None:
        reason = f"it is not the Deployment {_COREDNS}"
    elif keeper := _keeper(conversion, group, workload):
        reason = f"{keeper} keeps writing it"
    elif naming is None:
        reason = "its selector is neither kubeadm's nor Typhoon's, and cannot change"
    elif carried.lost:
        reason = f"Eyewall has no setting for {'; '.join(carried.lost)}"
    else:
        reason = " ".join(map(str, conversion.objections(settings | {f"{group}.external": False})))
    if reason or workload is None:
        conversion.report(Outcome.EXTERNAL, group, reason)
        return
    draft.entries.pop((group, "external"), None)
    for setting, data in settings.items():
        conversion.set(setting, data, live.title(workload))


def _keeper(conversion: Conversion, group: str, workload: Json) -> str | None:
    if conversion.recorded(group) == "external":
        return "as Eyewall's record says, someone else"
    if ownership.is_ours(workload):
        return None
    found, metadata = conversion.found, workload["metadata"]
    marks = [*metadata.get("labels", {}), *metadata.get("annotations", {})]
    if (distribution := conversion.draft.get("distribution")) in ("talos", "k3s"):
        return "Talos" if distribution == "talos" else "k3s"
    if _ADDON_MANAGER in marks and not found.find("ConfigMap", "kubeadm-config"):
        return "the cluster's addon manager"
    if re.search(r"-eks-|-gke\.|\+rke2", found.version):
        return "the cluster's provider"
    return next((name for start, name in _KEEPERS.items() if any(mark.startswith(start) for mark in marks)), None)


def _without_secrets(carried: Carried) -> Carried:
    secret = [setting for setting, data in carried.settings.items() if secret_text.holds_one(as_text(data))]
    return carried._replace(lost=[*carried.lost, *(f"a key or password, which {each} would hold" for each in secret)])


def _dns_service(found: Installation) -> Json | None:
    services = [
        each
        for each in found.every("Service")
        if each["spec"].get("clusterIP", "None") != "None"
        and any(port["port"] == constants.DNS_PORT for port in each["spec"].get("ports", []))
    ]
    usual = [names.coredns.service for names in NAMINGS.values()]
    # NodeLocal DNS adds a second Service for the same pods.
    return min(
        services,
        key=lambda each: (each["metadata"]["name"] not in usual, each["metadata"].get("creationTimestamp", "")),
        default=None,
    )


def _domains(conversion: Conversion) -> Iterator[tuple[str, str]]:
    found = conversion.found
    stated = [
        ("Eyewall's record", conversion.recorded("clusterDomainSuffix")),
        ("kubeadm-config's dnsDomain", live.kubeadm_setting(found, "networking", "dnsDomain")),
        ("the nodes' --cluster-domain", live.k3s_flag(found, "cluster-domain")),
    ]
    deployments = sorted(found.every("Deployment"), key=lambda each: each["metadata"]["name"] != _COREDNS)
    texts = (_corefile_of(found, each) for each in deployments)
    served = next(filter(None, map(cluster_domains, texts)), [])
    yield from ((source, domain) for source, domain in stated if domain in served)
    yield from (("the Corefile", domain) for domain in served)
    yield from stated
    relay = found.data(UPSTREAM.hubble.relay_config_map, found.cilium_namespace).get("config.yaml", "")
    yield from (("Hubble Relay's peers", domain) for domain in re.findall(r"\.svc\.([-a-z0-9.]*[a-z0-9])\.?:", relay))


def _proxy_is_seen(found: Installation) -> bool:
    if daemon_set := found.find("DaemonSet", _PROXY):
        # A common way to turn it off is a node selector that no node meets.
        selector = live.pod_of(daemon_set).get("nodeSelector", {}).items()
        return not found.nodes or any(selector <= node["metadata"].get("labels", {}).items() for node in found.nodes)
    return any(_PROXY in pod["metadata"].get("labels", {}).values() for pod in found.static_pods)
