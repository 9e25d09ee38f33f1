"""What it means to lose each of the chart's values, where no setting takes it.

A loss is harmless only if the value carries no traffic, enforces no policy and places no pod.
"""

from typing import NamedTuple

from eyewall.cli.convert.values import NO_SETTING, KeyPath


class Loss(NamedTuple):
    reason: str
    is_grave: bool


WORKLOADS = ("", "operator.", "envoy.", "hubble.relay.", "hubble.ui.")
_CONTAINERS = (*WORKLOADS[:-1], "hubble.ui.backend.", "hubble.ui.frontend.")
FIXED_IN_PODS = "Eyewall fixes this detail of its pods"
NO_OTHER_CONTAINERS = "Eyewall runs no other containers in Cilium's pods"
# For values that do have a setting, and so are left over only if they are malformed.
_WRONG_FORM = "no setting takes it in this form"


def _each(prefixes: tuple[str, ...], names: str) -> str:
    return "".join(f" {prefix}{name}" for prefix in prefixes for name in names.split())


# A path stands for everything below it too, and the longest path decides.
_GRAVE = {
    "Eyewall does not install Cluster Mesh": "clustermesh externalWorkloads",
    "Eyewall has no cloud provider integration": "aksbyocni alibabacloud azure eni gke nodeinit",
    "addresses come from the cluster pool or from Kubernetes": "ipam",
    "this older BGP left Cilium in 1.17; use cilium.bgpControlPlane": "bgp",
    "WireGuard is the only encryption": "encryption.ipsec encryption.ztunnel",
    "Eyewall does not install SPIRE, which policies with mutual authentication need": "authentication.mutual",
    "Eyewall keeps Cilium's state in Kubernetes, not in an etcd of its own": "etcd",
    "the agents write the CNI configuration, and Eyewall takes no other": """cni.configMap cni.configMapKey
        cni.confFileMountPath cni.customConf cni.readCniConf cni.install""",
    "it needs a workload, a mount or rights that Eyewall does not make": """datapathPlugins kubeConfigPath
        standaloneDnsProxy k8sClusterNetworkPolicy""",
    "these values run the chart's check before an upgrade, not Cilium": "preflight",
    NO_OTHER_CONTAINERS: "extraContainers extraInitContainers envoy.extraContainers envoy.initContainers",
    "Eyewall writes Envoy's bootstrap itself": "envoy.bootstrapConfigMap envoy.nodeLocality",
    "Eyewall does not know the defaults of a chart before 1.12": "upgradeCompatibility",
    "Eyewall always runs the agents and the operator": "agent operator.enabled sleepAfterInit",
    "Eyewall fixes its objects' names, paths and ports": """bgpControlPlane.secretsNamespace bpf.root daemon.runPath
        cni.hostConfDirMountPath tls.secretsNamespace""",
    "Eyewall serves metrics without TLS, to any client": "hubble.metrics.tls operator.prometheus.tls",
    "Relay's clients find it on Eyewall's own ports": """hubble.relay.listenHost hubble.relay.listenPort
        hubble.relay.servicePort""",
    "Eyewall leaves one agent on each node to the DaemonSet": "scheduling",
    NO_SETTING: """bpf cgroup cni daemon enableCriticalPriorityClass encryption envoy loadBalancer maglev
        nativeRoutingCIDRFromClusterPool operator.hostNetwork tls waitForKubeProxy""",
    _WRONG_FORM: """envoy.securityContext.capabilities envoyConfig extraConfig gatewayAPI hubble.relay.enabled
        hubble.relay.service hubble.ui.enabled hubble.ui.ingress hubble.ui.service hubble.ui.standalone imagePullSecrets
        ingressController ipMasqAgent k8sServiceHost k8sServiceHostRef k8sServiceLookupConfigMapName
        k8sServiceLookupNamespace k8sServicePort operator.replicas operator.unmanagedPodWatcher sysctlfix"""
    + _each(WORKLOADS, "affinity nodeSelector priorityClassName tolerations topologySpreadConstraints")
    + _each(_CONTAINERS, "extraArgs extraEnv extraHostPathMounts extraVolumeMounts extraVolumes image"),
}
_HARMLESS = {
    "Eyewall makes Hubble's certificates itself, and no others": """certgen tls.ca tls.caBundle hubble.tls
        hubble.relay.tls hubble.ui.tls""",
    "Eyewall has no setting for this part of monitoring": """dashboards operator.dashboards prometheus
        operator.prometheus envoy.prometheus hubble.metrics hubble.relay.prometheus""",
    "Eyewall has no setting for this part of Hubble": "hubble",
    "Eyewall has no setting for this aid to debugging": """configDriftDetection envoy.debug envoy.log logOptions monitor
        operator.pprof pprof""",
    "Eyewall does not wipe the agents' state when they start": "cleanBpfState cleanState",
    "Eyewall makes no ResourceQuota": "resourceQuotas",
    "Eyewall makes its own accounts and roles": "rbac serviceAccounts",
    "Eyewall fixes its objects' names, labels and ports": """name namespaceOverride healthPort
        envoy.healthPort keepDeprecatedLabels nonIdempotentAnnotations secretsNamespaceAnnotations
        secretsNamespaceLabels""",
    _WRONG_FORM: "commonLabels" + _each(WORKLOADS, "annotations dnsPolicy podAnnotations podLabels"),
    "Eyewall leaves this pace at Cilium's default": """ciliumEndpointSlice.rateLimits ciliumEndpointSlice.sliceMode
        k8sClientExponentialBackoff""",
    FIXED_IN_PODS: "cgroup.autoMount.resources cni.resources initResources keepDeprecatedProbes"
    + _each(_CONTAINERS, "image.pullPolicy livenessProbe readinessProbe startupProbe resources securityContext")
    + _each(WORKLOADS, "hostUsers minReadySeconds podDisruptionBudget tmpVolume")
    + _each(WORKLOADS, "podSecurityContext rollOutPods securityContext terminationGracePeriodSeconds updateStrategy")
    + " rollOutCiliumPods",
}


def _by_path(groups: dict[str, str], *, is_grave: bool) -> dict[KeyPath, Loss]:
    losses: dict[KeyPath, Loss] = {}
    for reason, paths in groups.items():
        losses |= {tuple(path.split(".")): Loss(reason, is_grave) for path in paths.split()}
    return losses


_LOSSES = _by_path(_HARMLESS, is_grave=False) | _by_path(_GRAVE, is_grave=True)


def of(keys: KeyPath) -> Loss | None:
    return next((_LOSSES[keys[:size]] for size in range(len(keys), 0, -1) if keys[:size] in _LOSSES), None)
