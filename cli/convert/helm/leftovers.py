"""Says why a chart value that no setting took is left behind."""

import difflib
from collections.abc import Iterator

from eyewall.cli.convert.helm.options import OPTIONS
from eyewall.cli.convert.values import NO_SETTING, KeyPath, Outcome, Value, Values, as_text

# Suggesting a spelling is slow, so it is done for this many values at most. The chart has fewer.
_MOST_ADVICE = 1500
_WORKLOADS = ("", "operator.", "hubble.relay.", "envoy.")
_POD_DETAILS = """affinity annotations dnsPolicy extraEnv extraHostPathMounts extraVolumeMounts extraVolumes
    podAnnotations podDisruptionBudget podLabels podSecurityContext priorityClassName securityContext
    terminationGracePeriodSeconds topologySpreadConstraints updateStrategy hostUsers"""
_NO_DASHBOARDS = "Eyewall ships no dashboards"
_NO_SERVICE_MONITORS = "Eyewall makes no ServiceMonitor or metrics Service for Cilium; scrape the pods"
_FIXED_IN_PODS = "Eyewall fixes this detail of its pods"
# Details of the pods that a conversion from the cluster reads from the pods themselves.
_SEEN_IN_PODS = ("securityContext", "updateStrategy", "extraEnv", "operator.extraEnv")


def _each_workload(names: str) -> str:
    return " ".join(workload + name for workload in _WORKLOADS for name in names.split())


def _by_path(groups: dict[str, str]) -> dict[str, str]:
    return {path: reason for reason, paths in groups.items() for path in paths.split()}


# A path stands for everything below it too, and the longest path decides.
_UNSUPPORTED = _by_path(
    {
        "Eyewall runs no Hubble UI; the chart can install it alone, with hubble.ui.standalone": "hubble.ui",
        "Eyewall does not install Cilium's Ingress, Gateway API or Envoy configuration": """ingressController
            gatewayAPI envoyConfig loadBalancer.l7""",
        "Eyewall writes Envoy's bootstrap, arguments, probes and ports itself": "envoy",
        "Eyewall does not install Cluster Mesh": "clustermesh externalWorkloads",
        "Eyewall has no cloud provider integration": "aksbyocni alibabacloud azure eni gke nodeinit",
        "addresses come from the cluster pool or from Kubernetes": """ipam.installUplinkRoutesForDelegatedIPAM
            ipam.multiPoolPreAllocation ipam.nodeSpec ipam.operator.autoCreateCiliumPodIPPools
            ipam.operator.externalAPILimitBurstSize ipam.operator.externalAPILimitQPS""",
        "this older BGP left Cilium in 1.17; use cilium.bgpControlPlane": "bgp",
        "WireGuard is the only encryption": "encryption.ipsec encryption.ztunnel",
        "it needs a workload, a mount or a ConfigMap that Eyewall does not make": """authentication.mutual
            cni.configMap cni.configMapKey cni.confFileMountPath cni.readCniConf datapathPlugins etcd ipMasqAgent
            hubble.export hubble.metrics.dynamic kubeConfigPath monitor preflight standaloneDnsProxy resourceQuotas
            k8sClusterNetworkPolicy""",
        "Eyewall makes Hubble's certificates itself, and no others": """certgen tls hubble.tls hubble.relay.tls
            hubble.metrics.tls operator.prometheus.tls""",
        _NO_DASHBOARDS: "dashboards operator.dashboards hubble.metrics.dashboards",
        _NO_SERVICE_MONITORS: """prometheus.serviceMonitor envoy.prometheus.serviceMonitor
            prometheus.metricsService operator.prometheus.serviceMonitor operator.prometheus.metricsService
            hubble.metrics.serviceMonitor hubble.metrics.serviceAnnotations hubble.relay.prometheus""",
        "write each flag as a key of cilium.extraConfig": "extraArgs operator.extraArgs",
        _FIXED_IN_PODS: _each_workload(_POD_DETAILS)
        + """ extraContainers extraInitContainers initResources cni.resources cgroup.autoMount.resources commonLabels
            livenessProbe readinessProbe startupProbe keepDeprecatedLabels keepDeprecatedProbes minReadySeconds
            scheduling sleepAfterInit tmpVolume waitForKubeProxy nonIdempotentAnnotations cleanState cleanBpfState
            cni.iptablesRemoveAWSRules k8sClientExponentialBackoff enableCriticalPriorityClass""",
        "Eyewall fixes its objects' names, paths and ports": """name namespaceOverride serviceAccounts rbac
            secretsNamespaceAnnotations secretsNamespaceLabels bgpControlPlane.secretsNamespace healthPort bpf.root
            daemon.runPath cni.hostConfDirMountPath hubble.socketPath hubble.listenAddress hubble.annotations
            hubble.hostUsers hubble.peerService hubble.metrics.port prometheus.port operator.prometheus.port
            hubble.relay.service hubble.relay.servicePort hubble.relay.listenHost hubble.relay.listenPort""",
        "Eyewall reads the API server's address from its own ConfigMap": """k8sServiceHostRef
            k8sServiceLookupConfigMapName k8sServiceLookupNamespace""",
        NO_SETTING: _each_workload("image resources tolerations nodeSelector")
        + """ agent bpf.autoMount.enabled cgroup.autoMount.enabled ciliumEndpointSlice.rateLimits
            ciliumEndpointSlice.sliceMode cni.binPath cni.confPath cni.customConf cni.install configDriftDetection
            daemon.allowedConfigOverrides daemon.blockedConfigOverrides daemon.configSources encryption.enabled
            encryption.type extraConfig hubble.relay.dialTimeout hubble.relay.enabled hubble.relay.gops
            hubble.relay.logOptions hubble.relay.pprof hubble.relay.replicas hubble.relay.retryTimeout
            hubble.relay.sortBufferDrainTimeout hubble.relay.sortBufferLenMax imagePullSecrets k8sServiceHost
            k8sServicePort loadBalancer.standalone logOptions nativeRoutingCIDRFromClusterPool operator.enabled
            operator.hostNetwork operator.pprof operator.prometheus.enabled operator.replicas
            operator.unmanagedPodWatcher pprof.blockProfileRate pprof.mutexProfileFraction
            prometheus.controllerGroupMetrics prometheus.enabled sysctlfix.enabled upgradeCompatibility""",
    }
)
_ROLLS = ("rollOutCiliumPods", "operator.rollOutPods", "hubble.relay.rollOutPods", "envoy.rollOutPods")

# Values that say what Eyewall does in any case.
_ALREADY_SO = {
    "agent": "true",
    "bgpControlPlane.secretsNamespace.name": "kube-system",
    "bpf.autoMount.enabled": "true",
    "bpf.root": "/sys/fs/bpf",
    "cleanBpfState": "false",
    "cleanState": "false",
    "cni.customConf": "false",
    "cni.install": "true",
    "daemon.runPath": "/var/run/cilium",
    "enableCriticalPriorityClass": "true",
    "envoy.healthPort": "9878",
    "envoy.prometheus.enabled": "true",
    "envoy.prometheus.port": "9964",
    "hubble.listenAddress": ":4244",
    "hubble.metrics.port": "9965",
    "hubble.socketPath": "/var/run/cilium/hubble.sock",
    "hubble.tls.auto.enabled": "true",
    "hubble.tls.enabled": "true",
    "operator.enabled": "true",
    "operator.hostNetwork": "true",
    "operator.prometheus.port": "9963",
    "prometheus.port": "9962",
    "k8sClientExponentialBackoff.enabled": "true",
    "nativeRoutingCIDRFromClusterPool": "false",
    "rbac.create": "true",
    "sleepAfterInit": "false",
    "terminationGracePeriodSeconds": "1",
    "waitForKubeProxy": "false",
    "tls.secretsNamespace.create": "true",
    "updateStrategy.type": "RollingUpdate",
    **{f"{workload}image.pullPolicy": "IfNotPresent" for workload in _WORKLOADS},
}

# Sections that the chart reads only while their `enabled` is true, which by default it is not.
_SWITCHED_OFF = """alibabacloud authentication.mutual.spire azure bandwidthManager bgp bgpControlPlane
    ciliumEndpointSlice dashboards datapathPlugins egressGateway encryption eni envoyConfig envoy.nodeLocality
    envoy.prometheus.serviceMonitor etcd gatewayAPI gke aksbyocni externalWorkloads
    hubble.dropEventEmitter hubble.export.dynamic hubble.export.static
    hubble.metrics.dashboards hubble.metrics.dynamic hubble.metrics.serviceMonitor hubble.metrics.tls hubble.redact
    hubble.relay hubble.relay.prometheus hubble.ui ingressController ipMasqAgent l2announcements l2podAnnouncements
    monitor nodeinit operator.dashboards operator.pprof operator.prometheus.serviceMonitor pprof preflight
    prometheus.serviceMonitor resourceQuotas standaloneDnsProxy vtep"""
_SWITCHES = dict.fromkeys(_SWITCHED_OFF.split(), False) | {"hubble": True}

# Names that charts before 1.16 took, with today's.
_RENAMED = {
    "containerRuntime": "",
    "enableCnpStatusUpdates": "",
    "enableK8sEventHandover": "",
    "endpointStatus": "",
    "hostServices": "socketLB",
    "ipam.operator.clusterPoolIPv4PodCIDR": "ipam.operator.clusterPoolIPv4PodCIDRList",
    "ipam.operator.clusterPoolIPv6PodCIDR": "ipam.operator.clusterPoolIPv6PodCIDRList",
    "masquerade": "enableIPv4Masquerade",
    "nativeRoutingCIDR": "ipv4NativeRoutingCIDR",
    "proxy": "envoy",
    "remoteNodeIdentity": "",
    "tunnel": "routingMode and tunnelProtocol",
}
_KNOWN = sorted({*OPTIONS, *_UNSUPPORTED, *_ALREADY_SO, *_ROLLS, *(f"{section}.enabled" for section in _SWITCHES)})


def _names_by_section() -> dict[KeyPath, dict[str, str]]:
    """Each section's names, by their lower-case spelling."""
    sections: dict[KeyPath, dict[str, str]] = {}
    for keys in (tuple(path.split(".")) for path in _KNOWN):
        for depth, name in enumerate(keys):
            sections.setdefault(keys[:depth], {})[name.lower()] = name
    return sections


_NAMES_BELOW = _names_by_section()


def _sections(keys: KeyPath) -> list[str]:
    """List a path and those above it, longest first. The chart reads no key that has a dot in its own name."""
    plain = next((size for size, key in enumerate(keys) if "." in key), len(keys))
    return [".".join(keys[:size]) for size in range(plain, 0, -1)]


def settle_switched_off(values: Values) -> None:
    """Take out the values of features that are off, so that no setting is made from them."""
    for keys, value in values:
        path = ".".join(keys)
        for section in reversed(_sections(keys)[1:]):
            switch = f"{section}.enabled"
            if section in _SWITCHES and path != switch and not values.get(switch).flag(_SWITCHES[section]):
                if _is_known(keys):
                    value.settle(Outcome.BUILT_IN, f"it has no effect while {switch} is false")
                    values.remove(keys)
                break


def _is_known(keys: KeyPath) -> bool:
    sections = _sections(keys)
    return (len(sections) == len(keys) and sections[0] in _KNOWN) or any(path in _UNSUPPORTED for path in sections)


def settle_leftovers(values: Values) -> None:
    for index, (keys, value) in enumerate(each for each in values if each[1].outcome is None):
        _settle_leftover(keys, value, with_advice=index < _MOST_ADVICE)


def beyond_the_settings(values: Values) -> Iterator[tuple[str, str]]:
    """The path of each value that shapes neither Cilium's ConfigMap nor a setting, and why it is left behind."""
    settle_switched_off(values)
    for keys, value in values:
        _settle_leftover(keys, value, with_advice=False)
        is_beyond = value.reason in (_NO_DASHBOARDS, _NO_SERVICE_MONITORS, _FIXED_IN_PODS)
        if is_beyond and not value.path.startswith(_SEEN_IN_PODS):
            yield value.path, value.reason


def _settle_leftover(keys: KeyPath, value: Value, *, with_advice: bool) -> None:
    path, sections = ".".join(keys), _sections(keys)
    reason = next((_UNSUPPORTED[section] for section in sections if section in _UNSUPPORTED), None)
    is_section = keys in _NAMES_BELOW
    if value.data in (None, "", [], {}) and (is_section or _is_known(keys)):
        value.settle(Outcome.BUILT_IN, "it is empty")
    elif not _is_known(keys):
        value.settle(Outcome.IGNORED, f"the chart ignores it too{_advice(keys, is_section) if with_advice else ''}")
    elif path in _ROLLS:
        value.settle(Outcome.BUILT_IN, "pods always restart when their configuration changes")
    elif _ALREADY_SO.get(path) == as_text(value.data):
        value.settle(Outcome.BUILT_IN, "Eyewall does the same")
    elif path.removesuffix(".enabled") in _SWITCHES and value.known and not value.flag():
        value.settle(Outcome.BUILT_IN, "the feature is off")
    elif reason is not None and (value.known or reason != NO_SETTING):
        value.settle(Outcome.UNSUPPORTED, reason)


def _advice(keys: KeyPath, is_section: bool) -> str:
    path = ".".join(keys)
    if path in _KNOWN:
        return "; write it as nested keys, without dots"
    for section in _sections(keys):
        if section in _RENAMED:
            return "; it was removed before 1.16" + (f", in favour of {new}" if (new := _RENAMED[section]) else "")
    if is_section:
        return f"; did you mean {path}.enabled?" if f"{path}.enabled" in _KNOWN else "; it must be a mapping"
    meant = _respelt(keys, 0.8) or _moved(keys) or _respelt(keys, 0.6)
    return f"; did you mean {meant}?" if meant else ""


def _respelt(keys: KeyPath, cutoff: float) -> str | None:
    """Put the nearest of the chart's names at each level in the place of one that it does not have."""
    meant: KeyPath = ()
    for key in keys:
        names = _NAMES_BELOW.get(meant)
        if names is None or (key.lower() not in names and ".".join(meant) in _UNSUPPORTED):
            meant += (key,)
        elif close := difflib.get_close_matches(key.lower(), names, n=1, cutoff=cutoff):
            meant += (names[close[0]],)
        else:
            return None
    return ".".join(meant) if _is_known(meant) else None


def _moved(keys: KeyPath) -> str | None:
    """Find the right name in another section."""
    name = "." + ".".join(keys[-2:] if keys[-1] == "enabled" else keys[-1:]).lower()
    places = [known for known in _KNOWN if f".{known.lower()}".endswith(name)]
    return next(iter(difflib.get_close_matches(".".join(keys), places, n=1, cutoff=0)), None)
