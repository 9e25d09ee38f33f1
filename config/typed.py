"""What each settings class takes, in either spelling. Written by `make generate` from the model; do not edit.

None means the default and, in `ClusterConfig.derive`, takes an entry out of a mapping.
"""

from collections.abc import Mapping, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import Literal, TypedDict

from eyewall.config.addon import Addon
from eyewall.config.addresses import Block, Resolver, Server
from eyewall.config.apiserver import ApiServer, LoadBalancer, LocalProxy
from eyewall.config.bootstrap import Bootstrap, KeyGenerations
from eyewall.config.chaining import Chaining
from eyewall.config.cilium import CiliumSettings, IpPool, L2Announcements, ServiceLoadBalancer
from eyewall.config.cluster_config import ClusterConfig
from eyewall.config.coredns import CoreDnsSettings, DnsCache, DnsCacheRules, DnsForwarder
from eyewall.config.dns_detector import DnsDetectorSettings, KarmadaSettings, PathSettings
from eyewall.config.dns_entries import DnsAnswerRewrite, DnsHosts, DnsRewrite
from eyewall.config.envoy import Envoy, EnvoyMetrics
from eyewall.config.flannel import FlannelSettings
from eyewall.config.hubble import Hubble, HubbleRelay, HubbleRelayTls, HubbleUi, HubbleUiBackend
from eyewall.config.hubble_access import HubbleIngress, HubbleIngressTls, HubbleRoute, HubbleRouteParent, HubbleService
from eyewall.config.images import Images
from eyewall.config.ip_masq import IpMasqAgent
from eyewall.config.kube_proxy import KubeProxySettings
from eyewall.config.model import ClusterSettings
from eyewall.config.monitors import DashboardSettings, Monitors, PrometheusSettings
from eyewall.config.pods.environment import (
    ConfigMapKeySelector,
    EnvVar,
    EnvVarSource,
    ObjectFieldSelector,
    ResourceFieldSelector,
)
from eyewall.config.pods.scheduling import (
    Affinity,
    LabelSelector,
    LabelSelectorRequirement,
    NodeAffinity,
    NodeSelector,
    NodeSelectorRequirement,
    NodeSelectorTerm,
    PodAffinity,
    PodAffinityTerm,
    PreferredSchedulingTerm,
    TopologySpreadConstraint,
    WeightedPodAffinityTerm,
)
from eyewall.config.pods.volumes import (
    ConfigMapProjection,
    ConfigMapVolumeSource,
    EmptyDirVolumeSource,
    HostPathMount,
    HostPathVolumeSource,
    KeyToPath,
    PersistentVolumeClaimVolumeSource,
    ProjectedVolumeSource,
    SecretVolumeSource,
    ServiceAccountTokenProjection,
    Volume,
    VolumeMount,
    VolumeProjection,
)
from eyewall.config.relabeling import Relabeling
from eyewall.config.rollout import Rollout
from eyewall.config.routes import (
    DefaultSecret,
    EnvoyConfig,
    GatewayApi,
    HostNetwork,
    Ingress,
    IngressHostNetwork,
    L7LoadBalancer,
    SharedService,
)
from eyewall.config.scrape import Scrape, ServiceScrape
from eyewall.config.service_map import ServiceMapSettings
from eyewall.config.unmanaged_pods import UnmanagedPods
from eyewall.config.versions import Version
from eyewall.config.workload import Amounts, Resources, Toleration, Workload

__all__ = [
    "Addon",
    "AddonDict",
    "Affinity",
    "AffinityDict",
    "Amounts",
    "AmountsDict",
    "ApiServer",
    "ApiServerDict",
    "Bootstrap",
    "BootstrapDict",
    "Chaining",
    "ChainingDict",
    "CiliumSettings",
    "CiliumSettingsDict",
    "ClusterConfig",
    "ClusterConfigDict",
    "ClusterSettings",
    "ConfigMapKeySelector",
    "ConfigMapKeySelectorDict",
    "ConfigMapProjection",
    "ConfigMapProjectionDict",
    "ConfigMapVolumeSource",
    "ConfigMapVolumeSourceDict",
    "CoreDnsSettings",
    "CoreDnsSettingsDict",
    "DashboardSettings",
    "DashboardSettingsDict",
    "DefaultSecret",
    "DefaultSecretDict",
    "DnsAnswerRewrite",
    "DnsAnswerRewriteDict",
    "DnsCache",
    "DnsCacheDict",
    "DnsCacheRules",
    "DnsCacheRulesDict",
    "DnsDetectorSettings",
    "DnsDetectorSettingsDict",
    "DnsForwarder",
    "DnsForwarderDict",
    "DnsHosts",
    "DnsHostsDict",
    "DnsRewrite",
    "DnsRewriteDict",
    "EmptyDirVolumeSource",
    "EmptyDirVolumeSourceDict",
    "EnvVar",
    "EnvVarDict",
    "EnvVarSource",
    "EnvVarSourceDict",
    "Envoy",
    "EnvoyConfig",
    "EnvoyConfigDict",
    "EnvoyDict",
    "EnvoyMetrics",
    "EnvoyMetricsDict",
    "FlannelSettings",
    "FlannelSettingsDict",
    "GatewayApi",
    "GatewayApiDict",
    "HostNetwork",
    "HostNetworkDict",
    "HostPathMount",
    "HostPathMountDict",
    "HostPathVolumeSource",
    "HostPathVolumeSourceDict",
    "Hubble",
    "HubbleDict",
    "HubbleIngress",
    "HubbleIngressDict",
    "HubbleIngressTls",
    "HubbleIngressTlsDict",
    "HubbleRelay",
    "HubbleRelayDict",
    "HubbleRelayTls",
    "HubbleRelayTlsDict",
    "HubbleRoute",
    "HubbleRouteDict",
    "HubbleRouteParent",
    "HubbleRouteParentDict",
    "HubbleService",
    "HubbleServiceDict",
    "HubbleUi",
    "HubbleUiBackend",
    "HubbleUiBackendDict",
    "HubbleUiDict",
    "Images",
    "ImagesDict",
    "Ingress",
    "IngressDict",
    "IngressHostNetwork",
    "IngressHostNetworkDict",
    "IpMasqAgent",
    "IpMasqAgentDict",
    "IpPool",
    "IpPoolDict",
    "KarmadaSettings",
    "KarmadaSettingsDict",
    "KeyGenerations",
    "KeyGenerationsDict",
    "KeyToPath",
    "KeyToPathDict",
    "KubeProxySettings",
    "KubeProxySettingsDict",
    "L2Announcements",
    "L2AnnouncementsDict",
    "L7LoadBalancer",
    "L7LoadBalancerDict",
    "LabelSelector",
    "LabelSelectorDict",
    "LabelSelectorRequirement",
    "LabelSelectorRequirementDict",
    "LoadBalancer",
    "LoadBalancerDict",
    "LocalProxy",
    "LocalProxyDict",
    "Monitors",
    "MonitorsDict",
    "NodeAffinity",
    "NodeAffinityDict",
    "NodeSelector",
    "NodeSelectorDict",
    "NodeSelectorRequirement",
    "NodeSelectorRequirementDict",
    "NodeSelectorTerm",
    "NodeSelectorTermDict",
    "ObjectFieldSelector",
    "ObjectFieldSelectorDict",
    "PathSettings",
    "PathSettingsDict",
    "PersistentVolumeClaimVolumeSource",
    "PersistentVolumeClaimVolumeSourceDict",
    "PodAffinity",
    "PodAffinityDict",
    "PodAffinityTerm",
    "PodAffinityTermDict",
    "PreferredSchedulingTerm",
    "PreferredSchedulingTermDict",
    "ProjectedVolumeSource",
    "ProjectedVolumeSourceDict",
    "PrometheusSettings",
    "PrometheusSettingsDict",
    "Relabeling",
    "RelabelingDict",
    "ResourceFieldSelector",
    "ResourceFieldSelectorDict",
    "Resources",
    "ResourcesDict",
    "Rollout",
    "RolloutDict",
    "Scrape",
    "ScrapeDict",
    "SecretVolumeSource",
    "SecretVolumeSourceDict",
    "ServiceAccountTokenProjection",
    "ServiceAccountTokenProjectionDict",
    "ServiceLoadBalancer",
    "ServiceLoadBalancerDict",
    "ServiceMapSettings",
    "ServiceMapSettingsDict",
    "ServiceScrape",
    "ServiceScrapeDict",
    "SharedService",
    "SharedServiceDict",
    "Toleration",
    "TolerationDict",
    "TopologySpreadConstraint",
    "TopologySpreadConstraintDict",
    "UnmanagedPods",
    "UnmanagedPodsDict",
    "Volume",
    "VolumeDict",
    "VolumeMount",
    "VolumeMountDict",
    "VolumeProjection",
    "VolumeProjectionDict",
    "WeightedPodAffinityTerm",
    "WeightedPodAffinityTermDict",
    "Workload",
    "WorkloadDict",
]


class LoadBalancerDict(TypedDict, total=False):
    domain: str | Server | None
    address: str | Server | None
    port: int | None


class LocalProxyDict(TypedDict, total=False):
    port: int | None


class ApiServerDict(TypedDict, total=False):
    host: str | Server | None
    port: int | None
    load_balancer: LoadBalancer | LoadBalancerDict | None
    loadBalancer: LoadBalancer | LoadBalancerDict | None
    local_proxy: LocalProxy | LocalProxyDict | None
    localProxy: LocalProxy | LocalProxyDict | None
    control_plane: str | Server | Sequence[str | Server] | None
    controlPlane: str | Server | Sequence[str | Server] | None
    config_maps: Literal["managed", "existing"] | None
    configMaps: Literal["managed", "existing"] | None


class ImagesDict(TypedDict, total=False):
    cilium_agent: str | None
    ciliumAgent: str | None
    cilium_operator: str | None
    ciliumOperator: str | None
    cilium_envoy: str | None
    ciliumEnvoy: str | None
    hubble_relay: str | None
    hubbleRelay: str | None
    hubble_ui: str | None
    hubbleUi: str | None
    hubble_ui_backend: str | None
    hubbleUiBackend: str | None
    coredns: str | None
    flannel: str | None
    flannel_cni: str | None
    flannelCni: str | None
    kube_proxy: str | None
    kubeProxy: str | None
    kube_apiserver: str | None
    kubeApiserver: str | None
    kube_controller_manager: str | None
    kubeControllerManager: str | None
    kube_scheduler: str | None
    kubeScheduler: str | None
    python: str | None


class IpMasqAgentDict(TypedDict, total=False):
    enable: bool | None
    non_masquerade_cidrs: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    nonMasqueradeCidrs: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    masquerade_link_local: bool | None
    masqueradeLinkLocal: bool | None
    masquerade_link_local_ipv6: bool | None
    masqueradeLinkLocalIpv6: bool | None


class L7LoadBalancerDict(TypedDict, total=False):
    enable: bool | None
    algorithm: Literal["round_robin", "least_request", "random"] | None
    ports: Sequence[int] | None


class ServiceLoadBalancerDict(TypedDict, total=False):
    mode: Literal["snat", "dsr", "hybrid"] | None
    algorithm: Literal["random", "maglev"] | None
    l7: L7LoadBalancer | L7LoadBalancerDict | None


class IpPoolDict(TypedDict, total=False):
    blocks: str | Block | Sequence[str | Block] | None
    service_selector: Mapping[str, str | None] | None
    serviceSelector: Mapping[str, str | None] | None


class L2AnnouncementsDict(TypedDict, total=False):
    enable: bool | None
    policy: bool | None
    interfaces: list[str] | tuple[str, ...] | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None


class AmountsDict(TypedDict, total=False):
    cpu: str | float | None
    memory: str | float | None


class ResourcesDict(TypedDict, total=False):
    requests: Amounts | AmountsDict | None
    limits: Amounts | AmountsDict | None


class TolerationDict(TypedDict, total=False):
    key: str | None
    operator: Literal["Exists", "Equal"] | None
    value: str | None
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] | None
    toleration_seconds: int | None
    tolerationSeconds: int | None


class NodeSelectorRequirementDict(TypedDict, total=False):
    key: str | None
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"] | None
    values: list[str] | tuple[str, ...] | None


class NodeSelectorTermDict(TypedDict, total=False):
    match_expressions: Sequence[NodeSelectorRequirement | NodeSelectorRequirementDict] | None
    matchExpressions: Sequence[NodeSelectorRequirement | NodeSelectorRequirementDict] | None
    match_fields: Sequence[NodeSelectorRequirement | NodeSelectorRequirementDict] | None
    matchFields: Sequence[NodeSelectorRequirement | NodeSelectorRequirementDict] | None


class NodeSelectorDict(TypedDict, total=False):
    node_selector_terms: Sequence[NodeSelectorTerm | NodeSelectorTermDict] | None
    nodeSelectorTerms: Sequence[NodeSelectorTerm | NodeSelectorTermDict] | None


class PreferredSchedulingTermDict(TypedDict, total=False):
    weight: int | None
    preference: NodeSelectorTerm | NodeSelectorTermDict | None


class NodeAffinityDict(TypedDict, total=False):
    required_during_scheduling_ignored_during_execution: NodeSelector | NodeSelectorDict | None
    requiredDuringSchedulingIgnoredDuringExecution: NodeSelector | NodeSelectorDict | None
    preferred_during_scheduling_ignored_during_execution: (
        Sequence[PreferredSchedulingTerm | PreferredSchedulingTermDict] | None
    )
    preferredDuringSchedulingIgnoredDuringExecution: (
        Sequence[PreferredSchedulingTerm | PreferredSchedulingTermDict] | None
    )


class LabelSelectorRequirementDict(TypedDict, total=False):
    key: str | None
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"] | None
    values: list[str] | tuple[str, ...] | None


class LabelSelectorDict(TypedDict, total=False):
    match_labels: Mapping[str, str | None] | None
    matchLabels: Mapping[str, str | None] | None
    match_expressions: Sequence[LabelSelectorRequirement | LabelSelectorRequirementDict] | None
    matchExpressions: Sequence[LabelSelectorRequirement | LabelSelectorRequirementDict] | None


class PodAffinityTermDict(TypedDict, total=False):
    topology_key: str | None
    topologyKey: str | None
    label_selector: LabelSelector | LabelSelectorDict | None
    labelSelector: LabelSelector | LabelSelectorDict | None
    namespaces: list[str] | tuple[str, ...] | None
    namespace_selector: LabelSelector | LabelSelectorDict | None
    namespaceSelector: LabelSelector | LabelSelectorDict | None
    match_label_keys: list[str] | tuple[str, ...] | None
    matchLabelKeys: list[str] | tuple[str, ...] | None
    mismatch_label_keys: list[str] | tuple[str, ...] | None
    mismatchLabelKeys: list[str] | tuple[str, ...] | None


class WeightedPodAffinityTermDict(TypedDict, total=False):
    weight: int | None
    pod_affinity_term: PodAffinityTerm | PodAffinityTermDict | None
    podAffinityTerm: PodAffinityTerm | PodAffinityTermDict | None


class PodAffinityDict(TypedDict, total=False):
    required_during_scheduling_ignored_during_execution: Sequence[PodAffinityTerm | PodAffinityTermDict] | None
    requiredDuringSchedulingIgnoredDuringExecution: Sequence[PodAffinityTerm | PodAffinityTermDict] | None
    preferred_during_scheduling_ignored_during_execution: (
        Sequence[WeightedPodAffinityTerm | WeightedPodAffinityTermDict] | None
    )
    preferredDuringSchedulingIgnoredDuringExecution: (
        Sequence[WeightedPodAffinityTerm | WeightedPodAffinityTermDict] | None
    )


class AffinityDict(TypedDict, total=False):
    node_affinity: NodeAffinity | NodeAffinityDict | None
    nodeAffinity: NodeAffinity | NodeAffinityDict | None
    pod_affinity: PodAffinity | PodAffinityDict | None
    podAffinity: PodAffinity | PodAffinityDict | None
    pod_anti_affinity: PodAffinity | PodAffinityDict | None
    podAntiAffinity: PodAffinity | PodAffinityDict | None


class TopologySpreadConstraintDict(TypedDict, total=False):
    max_skew: int | None
    maxSkew: int | None
    topology_key: str | None
    topologyKey: str | None
    when_unsatisfiable: Literal["DoNotSchedule", "ScheduleAnyway"] | None
    whenUnsatisfiable: Literal["DoNotSchedule", "ScheduleAnyway"] | None
    label_selector: LabelSelector | LabelSelectorDict | None
    labelSelector: LabelSelector | LabelSelectorDict | None
    match_label_keys: list[str] | tuple[str, ...] | None
    matchLabelKeys: list[str] | tuple[str, ...] | None
    min_domains: int | None
    minDomains: int | None
    node_affinity_policy: Literal["Honor", "Ignore"] | None
    nodeAffinityPolicy: Literal["Honor", "Ignore"] | None
    node_taints_policy: Literal["Honor", "Ignore"] | None
    nodeTaintsPolicy: Literal["Honor", "Ignore"] | None


class ObjectFieldSelectorDict(TypedDict, total=False):
    field_path: str | None
    fieldPath: str | None
    api_version: Literal["v1"] | None
    apiVersion: Literal["v1"] | None


class ResourceFieldSelectorDict(TypedDict, total=False):
    resource: (
        Literal[
            "limits.cpu",
            "limits.memory",
            "limits.ephemeral-storage",
            "requests.cpu",
            "requests.memory",
            "requests.ephemeral-storage",
        ]
        | None
    )
    divisor: str | float | None


class ConfigMapKeySelectorDict(TypedDict, total=False):
    name: str | None
    key: str | None
    optional: bool | None


class EnvVarSourceDict(TypedDict, total=False):
    field_ref: ObjectFieldSelector | ObjectFieldSelectorDict | None
    fieldRef: ObjectFieldSelector | ObjectFieldSelectorDict | None
    resource_field_ref: ResourceFieldSelector | ResourceFieldSelectorDict | None
    resourceFieldRef: ResourceFieldSelector | ResourceFieldSelectorDict | None
    config_map_key_ref: ConfigMapKeySelector | ConfigMapKeySelectorDict | None
    configMapKeyRef: ConfigMapKeySelector | ConfigMapKeySelectorDict | None
    secret_key_ref: ConfigMapKeySelector | ConfigMapKeySelectorDict | None
    secretKeyRef: ConfigMapKeySelector | ConfigMapKeySelectorDict | None


class EnvVarDict(TypedDict, total=False):
    name: str | None
    value: str | bool | int | None
    value_from: EnvVarSource | EnvVarSourceDict | None
    valueFrom: EnvVarSource | EnvVarSourceDict | None


class KeyToPathDict(TypedDict, total=False):
    key: str | None
    path: str | None
    mode: int | None


class ConfigMapProjectionDict(TypedDict, total=False):
    name: str | None
    items: Sequence[KeyToPath | KeyToPathDict] | None
    optional: bool | None


class ConfigMapVolumeSourceDict(TypedDict, total=False):
    name: str | None
    items: Sequence[KeyToPath | KeyToPathDict] | None
    optional: bool | None
    default_mode: int | None
    defaultMode: int | None


class SecretVolumeSourceDict(TypedDict, total=False):
    secret_name: str | None
    secretName: str | None
    items: Sequence[KeyToPath | KeyToPathDict] | None
    optional: bool | None
    default_mode: int | None
    defaultMode: int | None


class ServiceAccountTokenProjectionDict(TypedDict, total=False):
    path: str | None
    audience: str | bool | int | None
    expiration_seconds: int | None
    expirationSeconds: int | None


class VolumeProjectionDict(TypedDict, total=False):
    config_map: ConfigMapProjection | ConfigMapProjectionDict | None
    configMap: ConfigMapProjection | ConfigMapProjectionDict | None
    secret: ConfigMapProjection | ConfigMapProjectionDict | None
    service_account_token: ServiceAccountTokenProjection | ServiceAccountTokenProjectionDict | None
    serviceAccountToken: ServiceAccountTokenProjection | ServiceAccountTokenProjectionDict | None


class ProjectedVolumeSourceDict(TypedDict, total=False):
    sources: Sequence[VolumeProjection | VolumeProjectionDict] | None
    default_mode: int | None
    defaultMode: int | None


class EmptyDirVolumeSourceDict(TypedDict, total=False):
    medium: Literal["Memory"] | None
    size_limit: str | float | None
    sizeLimit: str | float | None


class HostPathVolumeSourceDict(TypedDict, total=False):
    path: str | None
    type: (
        Literal["DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"] | None
    )


class PersistentVolumeClaimVolumeSourceDict(TypedDict, total=False):
    claim_name: str | None
    claimName: str | None
    read_only: bool | None
    readOnly: bool | None


class VolumeDict(TypedDict, total=False):
    name: str | None
    config_map: ConfigMapVolumeSource | ConfigMapVolumeSourceDict | None
    configMap: ConfigMapVolumeSource | ConfigMapVolumeSourceDict | None
    secret: SecretVolumeSource | SecretVolumeSourceDict | None
    projected: ProjectedVolumeSource | ProjectedVolumeSourceDict | None
    empty_dir: EmptyDirVolumeSource | EmptyDirVolumeSourceDict | None
    emptyDir: EmptyDirVolumeSource | EmptyDirVolumeSourceDict | None
    host_path: HostPathVolumeSource | HostPathVolumeSourceDict | None
    hostPath: HostPathVolumeSource | HostPathVolumeSourceDict | None
    persistent_volume_claim: PersistentVolumeClaimVolumeSource | PersistentVolumeClaimVolumeSourceDict | None
    persistentVolumeClaim: PersistentVolumeClaimVolumeSource | PersistentVolumeClaimVolumeSourceDict | None


class VolumeMountDict(TypedDict, total=False):
    name: str | None
    mount_path: str | None
    mountPath: str | None
    sub_path: str | None
    subPath: str | None
    read_only: bool | None
    readOnly: bool | None
    mount_propagation: Literal["None", "HostToContainer", "Bidirectional"] | None
    mountPropagation: Literal["None", "HostToContainer", "Bidirectional"] | None


class HostPathMountDict(TypedDict, total=False):
    name: str | None
    host_path: str | None
    hostPath: str | None
    host_path_type: (
        Literal["DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"] | None
    )
    hostPathType: (
        Literal["DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"] | None
    )
    mount_path: str | None
    mountPath: str | None
    read_only: bool | None
    readOnly: bool | None
    mount_propagation: Literal["None", "HostToContainer", "Bidirectional"] | None
    mountPropagation: Literal["None", "HostToContainer", "Bidirectional"] | None


class HubbleRelayTlsDict(TypedDict, total=False):
    enable: bool | None
    mutual: bool | None
    extra_dns_names: str | Sequence[str] | None
    extraDnsNames: str | Sequence[str] | None
    extra_ip_addresses: str | IPv4Address | IPv6Address | Sequence[str | IPv4Address | IPv6Address] | None
    extraIpAddresses: str | IPv4Address | IPv6Address | Sequence[str | IPv4Address | IPv6Address] | None


class HubbleServiceDict(TypedDict, total=False):
    type: Literal["ClusterIP", "NodePort", "LoadBalancer"] | None
    node_port: int | None
    nodePort: int | None
    annotations: Mapping[str, str | bool | int | None] | None
    labels: Mapping[str, str | None] | None


class WorkloadDict(TypedDict, total=False):
    resources: Resources | ResourcesDict | None
    tolerations: Sequence[Toleration | TolerationDict] | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None
    affinity: Affinity | AffinityDict | None
    topology_spread_constraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    topologySpreadConstraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    priority_class_name: str | None
    priorityClassName: str | None
    dns_policy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    dnsPolicy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    annotations: Mapping[str, str | bool | int | None] | None
    pod_labels: Mapping[str, str | None] | None
    podLabels: Mapping[str, str | None] | None
    pod_annotations: Mapping[str, str | bool | int | None] | None
    podAnnotations: Mapping[str, str | bool | int | None] | None
    image_pull_secrets: str | Sequence[str] | None
    imagePullSecrets: str | Sequence[str] | None
    extra_env: Sequence[EnvVar | EnvVarDict] | None
    extraEnv: Sequence[EnvVar | EnvVarDict] | None
    extra_args: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extraArgs: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extra_volumes: Sequence[Volume | VolumeDict] | None
    extraVolumes: Sequence[Volume | VolumeDict] | None
    extra_volume_mounts: Sequence[VolumeMount | VolumeMountDict] | None
    extraVolumeMounts: Sequence[VolumeMount | VolumeMountDict] | None
    extra_host_path_mounts: Sequence[HostPathMount | HostPathMountDict] | None
    extraHostPathMounts: Sequence[HostPathMount | HostPathMountDict] | None


class HubbleRelayDict(TypedDict, total=False):
    resources: Resources | ResourcesDict | None
    tolerations: Sequence[Toleration | TolerationDict] | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None
    affinity: Affinity | AffinityDict | None
    topology_spread_constraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    topologySpreadConstraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    priority_class_name: str | None
    priorityClassName: str | None
    dns_policy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    dnsPolicy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    annotations: Mapping[str, str | bool | int | None] | None
    pod_labels: Mapping[str, str | None] | None
    podLabels: Mapping[str, str | None] | None
    pod_annotations: Mapping[str, str | bool | int | None] | None
    podAnnotations: Mapping[str, str | bool | int | None] | None
    image_pull_secrets: str | Sequence[str] | None
    imagePullSecrets: str | Sequence[str] | None
    extra_env: Sequence[EnvVar | EnvVarDict] | None
    extraEnv: Sequence[EnvVar | EnvVarDict] | None
    extra_args: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extraArgs: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extra_volumes: Sequence[Volume | VolumeDict] | None
    extraVolumes: Sequence[Volume | VolumeDict] | None
    extra_volume_mounts: Sequence[VolumeMount | VolumeMountDict] | None
    extraVolumeMounts: Sequence[VolumeMount | VolumeMountDict] | None
    extra_host_path_mounts: Sequence[HostPathMount | HostPathMountDict] | None
    extraHostPathMounts: Sequence[HostPathMount | HostPathMountDict] | None
    enable: bool | None
    replicas: int | None
    metrics: bool | None
    tls: HubbleRelayTls | HubbleRelayTlsDict | None
    service: HubbleService | HubbleServiceDict | None


class HubbleUiBackendDict(TypedDict, total=False):
    resources: Resources | ResourcesDict | None


class HubbleIngressTlsDict(TypedDict, total=False):
    secret_name: str | None
    secretName: str | None
    hosts: str | Sequence[str] | None


class HubbleIngressDict(TypedDict, total=False):
    enable: bool | None
    class_name: str | None
    className: str | None
    hosts: str | Sequence[str] | None
    tls: Sequence[HubbleIngressTls | HubbleIngressTlsDict] | None
    annotations: Mapping[str, str | bool | int | None] | None
    labels: Mapping[str, str | None] | None


class HubbleRouteParentDict(TypedDict, total=False):
    name: str | None
    namespace: str | None
    section_name: str | None
    sectionName: str | None


class HubbleRouteDict(TypedDict, total=False):
    enable: bool | None
    parents: Sequence[HubbleRouteParent | HubbleRouteParentDict] | None
    hostnames: str | Sequence[str] | None
    annotations: Mapping[str, str | bool | int | None] | None
    labels: Mapping[str, str | None] | None


class HubbleUiDict(TypedDict, total=False):
    resources: Resources | ResourcesDict | None
    tolerations: Sequence[Toleration | TolerationDict] | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None
    affinity: Affinity | AffinityDict | None
    topology_spread_constraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    topologySpreadConstraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    priority_class_name: str | None
    priorityClassName: str | None
    dns_policy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    dnsPolicy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    annotations: Mapping[str, str | bool | int | None] | None
    pod_labels: Mapping[str, str | None] | None
    podLabels: Mapping[str, str | None] | None
    pod_annotations: Mapping[str, str | bool | int | None] | None
    podAnnotations: Mapping[str, str | bool | int | None] | None
    image_pull_secrets: str | Sequence[str] | None
    imagePullSecrets: str | Sequence[str] | None
    extra_env: Sequence[EnvVar | EnvVarDict] | None
    extraEnv: Sequence[EnvVar | EnvVarDict] | None
    extra_args: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extraArgs: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extra_volumes: Sequence[Volume | VolumeDict] | None
    extraVolumes: Sequence[Volume | VolumeDict] | None
    extra_volume_mounts: Sequence[VolumeMount | VolumeMountDict] | None
    extraVolumeMounts: Sequence[VolumeMount | VolumeMountDict] | None
    extra_host_path_mounts: Sequence[HostPathMount | HostPathMountDict] | None
    extraHostPathMounts: Sequence[HostPathMount | HostPathMountDict] | None
    enable: bool | None
    replicas: int | None
    base_url: str | None
    baseUrl: str | None
    backend: HubbleUiBackend | HubbleUiBackendDict | None
    service: HubbleService | HubbleServiceDict | None
    ingress: HubbleIngress | HubbleIngressDict | None
    route: HubbleRoute | HubbleRouteDict | None


class HubbleDict(TypedDict, total=False):
    enable: bool | None
    metrics: list[str] | tuple[str, ...] | None
    relay: HubbleRelay | HubbleRelayDict | None
    ui: HubbleUi | HubbleUiDict | None


class EnvoyMetricsDict(TypedDict, total=False):
    enable: bool | None
    port: int | None


class EnvoyDict(TypedDict, total=False):
    resources: Resources | ResourcesDict | None
    tolerations: Sequence[Toleration | TolerationDict] | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None
    affinity: Affinity | AffinityDict | None
    topology_spread_constraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    topologySpreadConstraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    priority_class_name: str | None
    priorityClassName: str | None
    dns_policy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    dnsPolicy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    annotations: Mapping[str, str | bool | int | None] | None
    pod_labels: Mapping[str, str | None] | None
    podLabels: Mapping[str, str | None] | None
    pod_annotations: Mapping[str, str | bool | int | None] | None
    podAnnotations: Mapping[str, str | bool | int | None] | None
    image_pull_secrets: str | Sequence[str] | None
    imagePullSecrets: str | Sequence[str] | None
    extra_env: Sequence[EnvVar | EnvVarDict] | None
    extraEnv: Sequence[EnvVar | EnvVarDict] | None
    extra_args: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extraArgs: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extra_volumes: Sequence[Volume | VolumeDict] | None
    extraVolumes: Sequence[Volume | VolumeDict] | None
    extra_volume_mounts: Sequence[VolumeMount | VolumeMountDict] | None
    extraVolumeMounts: Sequence[VolumeMount | VolumeMountDict] | None
    extra_host_path_mounts: Sequence[HostPathMount | HostPathMountDict] | None
    extraHostPathMounts: Sequence[HostPathMount | HostPathMountDict] | None
    daemon_set: bool | None
    daemonSet: bool | None
    connect_timeout_seconds: int | None
    connectTimeoutSeconds: int | None
    initial_fetch_timeout_seconds: int | None
    initialFetchTimeoutSeconds: int | None
    idle_timeout_seconds: int | None
    idleTimeoutSeconds: int | None
    stream_idle_timeout_seconds: int | None
    streamIdleTimeoutSeconds: int | None
    max_connection_duration_seconds: int | None
    maxConnectionDurationSeconds: int | None
    max_requests_per_connection: int | None
    maxRequestsPerConnection: int | None
    max_concurrent_retries: int | None
    maxConcurrentRetries: int | None
    log_level: Literal["trace", "debug", "info", "warning", "warn", "error", "critical", "off"] | None
    logLevel: Literal["trace", "debug", "info", "warning", "warn", "error", "critical", "off"] | None
    log_format: str | None
    logFormat: str | None
    log_format_json: Mapping[str, str | None] | None
    logFormatJson: Mapping[str, str | None] | None
    metrics: EnvoyMetrics | EnvoyMetricsDict | None
    keep_net_bind_service: bool | None
    keepNetBindService: bool | None
    capabilities: list[str] | tuple[str, ...] | None
    privileged: bool | None


class HostNetworkDict(TypedDict, total=False):
    enable: bool | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None


class GatewayApiDict(TypedDict, total=False):
    enable: bool | None
    gateway_class: bool | None
    gatewayClass: bool | None
    external_traffic_policy: Literal["Cluster", "Local"] | None
    externalTrafficPolicy: Literal["Cluster", "Local"] | None
    host_network: HostNetwork | HostNetworkDict | None
    hostNetwork: HostNetwork | HostNetworkDict | None
    alpn: bool | None
    app_protocol: bool | None
    appProtocol: bool | None
    proxy_protocol: bool | None
    proxyProtocol: bool | None
    trusted_hops: int | None
    trustedHops: int | None
    secret_sync: bool | None
    secretSync: bool | None
    secrets_namespace: str | None
    secretsNamespace: str | None


class SharedServiceDict(TypedDict, total=False):
    name: str | None
    type: Literal["LoadBalancer", "NodePort", "ClusterIP"] | None
    address: str | IPv4Address | IPv6Address | None
    load_balancer_class: str | None
    loadBalancerClass: str | None
    external_traffic_policy: Literal["Cluster", "Local"] | None
    externalTrafficPolicy: Literal["Cluster", "Local"] | None
    http_node_port: int | None
    httpNodePort: int | None
    https_node_port: int | None
    httpsNodePort: int | None
    allocate_node_ports: bool | None
    allocateNodePorts: bool | None
    labels: Mapping[str, str | None] | None
    annotations: Mapping[str, str | bool | int | None] | None


class IngressHostNetworkDict(TypedDict, total=False):
    enable: bool | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None
    port: int | None
    http_port: int | None
    httpPort: int | None
    https_port: int | None
    httpsPort: int | None
    tls_passthrough_port: int | None
    tlsPassthroughPort: int | None


class DefaultSecretDict(TypedDict, total=False):
    namespace: str | None
    name: str | None


class IngressDict(TypedDict, total=False):
    enable: bool | None
    default_class: bool | None
    defaultClass: bool | None
    mode: Literal["dedicated", "shared"] | None
    service: SharedService | SharedServiceDict | None
    host_network: IngressHostNetwork | IngressHostNetworkDict | None
    hostNetwork: IngressHostNetwork | IngressHostNetworkDict | None
    enforce_https: bool | None
    enforceHttps: bool | None
    default_secret: DefaultSecret | DefaultSecretDict | None
    defaultSecret: DefaultSecret | DefaultSecretDict | None
    annotation_prefixes: list[str] | tuple[str, ...] | None
    annotationPrefixes: list[str] | tuple[str, ...] | None
    proxy_protocol: bool | None
    proxyProtocol: bool | None
    trusted_hops: int | None
    trustedHops: int | None
    secret_sync: bool | None
    secretSync: bool | None
    secrets_namespace: str | None
    secretsNamespace: str | None


class EnvoyConfigDict(TypedDict, total=False):
    enable: bool | None
    secrets_namespace: str | None
    secretsNamespace: str | None


class ChainingDict(TypedDict, total=False):
    mode: Literal["none", "portmap", "aws-cni", "flannel", "generic-veth"] | None
    target: str | None
    external_routing: bool | None
    externalRouting: bool | None
    route_mtu: bool | None
    routeMtu: bool | None
    portmap_image: str | None
    portmapImage: str | None


class UnmanagedPodsDict(TypedDict, total=False):
    restart: bool | None
    interval_seconds: int | None
    intervalSeconds: int | None
    selector: str | None


class CiliumSettingsDict(TypedDict, total=False):
    version: str | Version | None
    naming: Literal["typhoon", "upstream"] | None
    kube_proxy_replacement: Literal["hybrid", "full", "off", "true", "false", True, False] | None
    kubeProxyReplacement: Literal["hybrid", "full", "off", "true", "false", True, False] | None
    cluster_id: int | None
    clusterId: int | None
    routing_mode: Literal["tunnel", "native"] | None
    routingMode: Literal["tunnel", "native"] | None
    native_routing_cidr: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    nativeRoutingCidr: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    auto_direct_node_routes: bool | None
    autoDirectNodeRoutes: bool | None
    tunnel_protocol: Literal["vxlan", "geneve"] | None
    tunnelProtocol: Literal["vxlan", "geneve"] | None
    tunnel_port: int | None
    tunnelPort: int | None
    encryption: Literal["off", "wireguard"] | None
    mtu: int | None
    devices: str | Sequence[str] | None
    ipam: Literal["cluster-pool", "kubernetes"] | None
    node_mask_size: int | None
    nodeMaskSize: int | None
    node_mask_size_ipv6: int | None
    nodeMaskSizeIpv6: int | None
    masquerade: Literal["bpf", "iptables", "off"] | None
    masquerade_ipv6: bool | None
    masqueradeIpv6: bool | None
    ip_masq_agent: IpMasqAgent | IpMasqAgentDict | None
    ipMasqAgent: IpMasqAgent | IpMasqAgentDict | None
    legacy_host_routing: bool | None
    legacyHostRouting: bool | None
    load_balancer: ServiceLoadBalancer | ServiceLoadBalancerDict | None
    loadBalancer: ServiceLoadBalancer | ServiceLoadBalancerDict | None
    socket_lb_host_namespace_only: bool | None
    socketLbHostNamespaceOnly: bool | None
    ip_pools: Mapping[str, IpPool | IpPoolDict | None] | None
    ipPools: Mapping[str, IpPool | IpPoolDict | None] | None
    l2_announcements: L2Announcements | L2AnnouncementsDict | None
    l2Announcements: L2Announcements | L2AnnouncementsDict | None
    bgp_control_plane: bool | None
    bgpControlPlane: bool | None
    hubble: Hubble | HubbleDict | None
    envoy: Envoy | EnvoyDict | None
    gateway_api: GatewayApi | GatewayApiDict | None
    gatewayApi: GatewayApi | GatewayApiDict | None
    ingress: Ingress | IngressDict | None
    envoy_config: EnvoyConfig | EnvoyConfigDict | None
    envoyConfig: EnvoyConfig | EnvoyConfigDict | None
    policy_secrets: bool | None
    policySecrets: bool | None
    node_configs: bool | None
    nodeConfigs: bool | None
    api_server_urls: list[str] | list[Server] | tuple[str | Server, ...] | None
    apiServerUrls: list[str] | list[Server] | tuple[str | Server, ...] | None
    api_client_qps: int | None
    apiClientQps: int | None
    api_client_burst: int | None
    apiClientBurst: int | None
    cni_bin_dir: str | None
    cniBinDir: str | None
    cni_conf_dir: str | None
    cniConfDir: str | None
    cni_exclusive: bool | None
    cniExclusive: bool | None
    chaining: Chaining | ChainingDict | None
    remove_aws_rules: bool | None
    removeAwsRules: bool | None
    privileged: bool | None
    load_kernel_modules: bool | None
    loadKernelModules: bool | None
    mount_cgroup: bool | None
    mountCgroup: bool | None
    cgroup_root: str | None
    cgroupRoot: str | None
    sysctl_fix: bool | None
    sysctlFix: bool | None
    operator_disruption_budget: bool | None
    operatorDisruptionBudget: bool | None
    agent: Workload | WorkloadDict | None
    operator: Workload | WorkloadDict | None
    operator_replicas: int | None
    operatorReplicas: int | None
    unmanaged_pods: UnmanagedPods | UnmanagedPodsDict | None
    unmanagedPods: UnmanagedPods | UnmanagedPodsDict | None
    extra_config: Mapping[str, str | bool | int | None] | None
    extraConfig: Mapping[str, str | bool | int | None] | None


class FlannelSettingsDict(TypedDict, total=False):
    resources: Resources | ResourcesDict | None
    tolerations: Sequence[Toleration | TolerationDict] | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None
    affinity: Affinity | AffinityDict | None
    topology_spread_constraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    topologySpreadConstraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    priority_class_name: str | None
    priorityClassName: str | None
    dns_policy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    dnsPolicy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    annotations: Mapping[str, str | bool | int | None] | None
    pod_labels: Mapping[str, str | None] | None
    podLabels: Mapping[str, str | None] | None
    pod_annotations: Mapping[str, str | bool | int | None] | None
    podAnnotations: Mapping[str, str | bool | int | None] | None
    image_pull_secrets: str | Sequence[str] | None
    imagePullSecrets: str | Sequence[str] | None
    extra_env: Sequence[EnvVar | EnvVarDict] | None
    extraEnv: Sequence[EnvVar | EnvVarDict] | None
    extra_args: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extraArgs: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extra_volumes: Sequence[Volume | VolumeDict] | None
    extraVolumes: Sequence[Volume | VolumeDict] | None
    extra_volume_mounts: Sequence[VolumeMount | VolumeMountDict] | None
    extraVolumeMounts: Sequence[VolumeMount | VolumeMountDict] | None
    extra_host_path_mounts: Sequence[HostPathMount | HostPathMountDict] | None
    extraHostPathMounts: Sequence[HostPathMount | HostPathMountDict] | None
    tunnel_port: int | None
    tunnelPort: int | None
    mtu: int | None
    cni_bin_dir: str | None
    cniBinDir: str | None
    cni_conf_dir: str | None
    cniConfDir: str | None


class DnsForwarderDict(TypedDict, total=False):
    max_concurrent: int | None
    maxConcurrent: int | None
    policy: Literal["random", "round_robin", "sequential"] | None
    force_tcp: bool | None
    forceTcp: bool | None
    prefer_udp: bool | None
    preferUdp: bool | None
    tls_server_name: str | None
    tlsServerName: str | None
    except_zones: str | Sequence[str] | None
    exceptZones: str | Sequence[str] | None
    expire: str | None
    max_fails: int | None
    maxFails: int | None
    health_check_interval: str | None
    healthCheckInterval: str | None
    health_check_name: str | None
    healthCheckName: str | None
    health_check_recursion: bool | None
    healthCheckRecursion: bool | None
    fail_fast: bool | None
    failFast: bool | None


class DnsHostsDict(TypedDict, total=False):
    entries: Mapping[str, str | IPv4Address | IPv6Address | Sequence[str | IPv4Address | IPv6Address] | None] | None
    ttl_seconds: int | None
    ttlSeconds: int | None
    reverse: bool | None


class DnsAnswerRewriteDict(TypedDict, total=False):
    pattern: str | None
    to: str | None


class DnsRewriteDict(TypedDict, total=False):
    match: Literal["exact", "prefix", "suffix", "substring", "regex"] | None
    name: str | None
    to: str | None
    restore_answer: bool | None
    restoreAnswer: bool | None
    answer_name: DnsAnswerRewrite | DnsAnswerRewriteDict | None
    answerName: DnsAnswerRewrite | DnsAnswerRewriteDict | None
    answer_value: DnsAnswerRewrite | DnsAnswerRewriteDict | None
    answerValue: DnsAnswerRewrite | DnsAnswerRewriteDict | None
    stop: bool | None


class DnsCacheRulesDict(TypedDict, total=False):
    capacity: int | None
    ttl_seconds: int | None
    ttlSeconds: int | None
    min_ttl_seconds: int | None
    minTtlSeconds: int | None
    disable: str | Sequence[str] | None


class DnsCacheDict(TypedDict, total=False):
    ttl_seconds: int | None
    ttlSeconds: int | None
    capacity: int | None
    success: DnsCacheRules | DnsCacheRulesDict | None
    denial: DnsCacheRules | DnsCacheRulesDict | None
    servfail_seconds: int | None
    servfailSeconds: int | None
    keep_ttl: bool | None
    keepTtl: bool | None
    prefetch: int | None
    prefetch_window_seconds: int | None
    prefetchWindowSeconds: int | None
    prefetch_percent: int | None
    prefetchPercent: int | None
    serve_stale_seconds: int | None
    serveStaleSeconds: int | None
    serve_stale_mode: Literal["immediate", "verify"] | None
    serveStaleMode: Literal["immediate", "verify"] | None
    cluster_names: bool | None
    clusterNames: bool | None


class AddonDict(TypedDict, total=False):
    resources: Resources | ResourcesDict | None
    tolerations: Sequence[Toleration | TolerationDict] | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None
    affinity: Affinity | AffinityDict | None
    topology_spread_constraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    topologySpreadConstraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    priority_class_name: str | None
    priorityClassName: str | None
    dns_policy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    dnsPolicy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    annotations: Mapping[str, str | bool | int | None] | None
    pod_labels: Mapping[str, str | None] | None
    podLabels: Mapping[str, str | None] | None
    pod_annotations: Mapping[str, str | bool | int | None] | None
    podAnnotations: Mapping[str, str | bool | int | None] | None
    image_pull_secrets: str | Sequence[str] | None
    imagePullSecrets: str | Sequence[str] | None
    extra_env: Sequence[EnvVar | EnvVarDict] | None
    extraEnv: Sequence[EnvVar | EnvVarDict] | None
    extra_args: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extraArgs: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extra_volumes: Sequence[Volume | VolumeDict] | None
    extraVolumes: Sequence[Volume | VolumeDict] | None
    extra_volume_mounts: Sequence[VolumeMount | VolumeMountDict] | None
    extraVolumeMounts: Sequence[VolumeMount | VolumeMountDict] | None
    extra_host_path_mounts: Sequence[HostPathMount | HostPathMountDict] | None
    extraHostPathMounts: Sequence[HostPathMount | HostPathMountDict] | None
    enable: bool | None
    external: bool | None
    naming: Literal["typhoon", "upstream"] | None


class CoreDnsSettingsDict(TypedDict, total=False):
    resources: Resources | ResourcesDict | None
    tolerations: Sequence[Toleration | TolerationDict] | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None
    affinity: Affinity | AffinityDict | None
    topology_spread_constraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    topologySpreadConstraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    priority_class_name: str | None
    priorityClassName: str | None
    dns_policy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    dnsPolicy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    annotations: Mapping[str, str | bool | int | None] | None
    pod_labels: Mapping[str, str | None] | None
    podLabels: Mapping[str, str | None] | None
    pod_annotations: Mapping[str, str | bool | int | None] | None
    podAnnotations: Mapping[str, str | bool | int | None] | None
    image_pull_secrets: str | Sequence[str] | None
    imagePullSecrets: str | Sequence[str] | None
    extra_env: Sequence[EnvVar | EnvVarDict] | None
    extraEnv: Sequence[EnvVar | EnvVarDict] | None
    extra_args: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extraArgs: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extra_volumes: Sequence[Volume | VolumeDict] | None
    extraVolumes: Sequence[Volume | VolumeDict] | None
    extra_volume_mounts: Sequence[VolumeMount | VolumeMountDict] | None
    extraVolumeMounts: Sequence[VolumeMount | VolumeMountDict] | None
    extra_host_path_mounts: Sequence[HostPathMount | HostPathMountDict] | None
    extraHostPathMounts: Sequence[HostPathMount | HostPathMountDict] | None
    enable: bool | None
    external: bool | None
    naming: Literal["typhoon", "upstream"] | None
    replicas: int | None
    autoscaled: bool | None
    service_name: str | None
    serviceName: str | None
    service_ip: str | IPv4Address | IPv6Address | Sequence[str | IPv4Address | IPv6Address] | None
    serviceIp: str | IPv4Address | IPv6Address | Sequence[str | IPv4Address | IPv6Address] | None
    upstreams: str | Resolver | Sequence[str | Resolver] | None
    forward: DnsForwarder | DnsForwarderDict | None
    stub_zones: Mapping[str, str | Resolver | Sequence[str | Resolver] | None] | None
    stubZones: Mapping[str, str | Resolver | Sequence[str | Resolver] | None] | None
    hosts: DnsHosts | DnsHostsDict | None
    rewrites: DnsRewrite | DnsRewriteDict | Sequence[DnsRewrite | DnsRewriteDict] | None
    record_ttl_seconds: int | None
    recordTtlSeconds: int | None
    pod_records: Literal["insecure", "verified", "disabled"] | None
    podRecords: Literal["insecure", "verified", "disabled"] | None
    query_log: Literal["errors", "all", "none"] | None
    queryLog: Literal["errors", "all", "none"] | None
    cache: DnsCache | DnsCacheDict | None
    lameduck_seconds: int | None
    lameduckSeconds: int | None
    extra_server_blocks: str | Sequence[str] | None
    extraServerBlocks: str | Sequence[str] | None


class KubeProxySettingsDict(TypedDict, total=False):
    resources: Resources | ResourcesDict | None
    tolerations: Sequence[Toleration | TolerationDict] | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None
    affinity: Affinity | AffinityDict | None
    topology_spread_constraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    topologySpreadConstraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    priority_class_name: str | None
    priorityClassName: str | None
    dns_policy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    dnsPolicy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    annotations: Mapping[str, str | bool | int | None] | None
    pod_labels: Mapping[str, str | None] | None
    podLabels: Mapping[str, str | None] | None
    pod_annotations: Mapping[str, str | bool | int | None] | None
    podAnnotations: Mapping[str, str | bool | int | None] | None
    image_pull_secrets: str | Sequence[str] | None
    imagePullSecrets: str | Sequence[str] | None
    extra_env: Sequence[EnvVar | EnvVarDict] | None
    extraEnv: Sequence[EnvVar | EnvVarDict] | None
    extra_args: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extraArgs: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extra_volumes: Sequence[Volume | VolumeDict] | None
    extraVolumes: Sequence[Volume | VolumeDict] | None
    extra_volume_mounts: Sequence[VolumeMount | VolumeMountDict] | None
    extraVolumeMounts: Sequence[VolumeMount | VolumeMountDict] | None
    extra_host_path_mounts: Sequence[HostPathMount | HostPathMountDict] | None
    extraHostPathMounts: Sequence[HostPathMount | HostPathMountDict] | None
    enable: bool | None
    external: bool | None
    naming: Literal["typhoon", "upstream"] | None
    mode: Literal["iptables", "nftables", "ipvs"] | None
    conntrack_max_per_core: int | None
    conntrackMaxPerCore: int | None
    conntrack_min: int | None
    conntrackMin: int | None
    strict_arp: bool | None
    strictArp: bool | None
    ipvs_scheduler: (
        Literal["rr", "wrr", "lc", "wlc", "lblc", "lblcr", "dh", "sh", "sed", "nq", "mh", "fo", "ovf", "twos"] | None
    )
    ipvsScheduler: (
        Literal["rr", "wrr", "lc", "wlc", "lblc", "lblcr", "dh", "sh", "sed", "nq", "mh", "fo", "ovf", "twos"] | None
    )
    metrics_address: str | Server | None
    metricsAddress: str | Server | None
    health_address: str | Server | None
    healthAddress: str | Server | None
    node_port_addresses: str | Sequence[str] | None
    nodePortAddresses: str | Sequence[str] | None
    cluster_cidr: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    clusterCidr: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    masquerade_all: bool | None
    masqueradeAll: bool | None
    sync_period: str | None
    syncPeriod: str | None
    min_sync_period: str | None
    minSyncPeriod: str | None
    feature_gates: Mapping[str, bool | None] | None
    featureGates: Mapping[str, bool | None] | None
    extra_flags: Mapping[str, str | bool | int | None] | None
    extraFlags: Mapping[str, str | bool | int | None] | None


class ServiceMapSettingsDict(TypedDict, total=False):
    resources: Resources | ResourcesDict | None
    tolerations: Sequence[Toleration | TolerationDict] | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None
    affinity: Affinity | AffinityDict | None
    topology_spread_constraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    topologySpreadConstraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    priority_class_name: str | None
    priorityClassName: str | None
    dns_policy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    dnsPolicy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    annotations: Mapping[str, str | bool | int | None] | None
    pod_labels: Mapping[str, str | None] | None
    podLabels: Mapping[str, str | None] | None
    pod_annotations: Mapping[str, str | bool | int | None] | None
    podAnnotations: Mapping[str, str | bool | int | None] | None
    image_pull_secrets: str | Sequence[str] | None
    imagePullSecrets: str | Sequence[str] | None
    extra_env: Sequence[EnvVar | EnvVarDict] | None
    extraEnv: Sequence[EnvVar | EnvVarDict] | None
    extra_args: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extraArgs: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extra_volumes: Sequence[Volume | VolumeDict] | None
    extraVolumes: Sequence[Volume | VolumeDict] | None
    extra_volume_mounts: Sequence[VolumeMount | VolumeMountDict] | None
    extraVolumeMounts: Sequence[VolumeMount | VolumeMountDict] | None
    extra_host_path_mounts: Sequence[HostPathMount | HostPathMountDict] | None
    extraHostPathMounts: Sequence[HostPathMount | HostPathMountDict] | None
    enable: bool | None
    source: Literal["exec", "socket"] | None
    services: str | Sequence[str] | None
    interval_seconds: int | None
    intervalSeconds: int | None
    confirm_seconds: int | None
    confirmSeconds: int | None
    timeout_seconds: int | None
    timeoutSeconds: int | None
    concurrency: int | None
    check_kernel: bool | None
    checkKernel: bool | None
    network_policy: bool | None
    networkPolicy: bool | None


class PathSettingsDict(TypedDict, total=False):
    enable: bool | None
    network_policy: bool | None
    networkPolicy: bool | None


class KarmadaSettingsDict(TypedDict, total=False):
    enable: bool | None
    cluster_name: str | None
    clusterName: str | None
    context: str | None


class DnsDetectorSettingsDict(TypedDict, total=False):
    resources: Resources | ResourcesDict | None
    tolerations: Sequence[Toleration | TolerationDict] | None
    node_selector: Mapping[str, str | None] | None
    nodeSelector: Mapping[str, str | None] | None
    affinity: Affinity | AffinityDict | None
    topology_spread_constraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    topologySpreadConstraints: Sequence[TopologySpreadConstraint | TopologySpreadConstraintDict] | None
    priority_class_name: str | None
    priorityClassName: str | None
    dns_policy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    dnsPolicy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None
    annotations: Mapping[str, str | bool | int | None] | None
    pod_labels: Mapping[str, str | None] | None
    podLabels: Mapping[str, str | None] | None
    pod_annotations: Mapping[str, str | bool | int | None] | None
    podAnnotations: Mapping[str, str | bool | int | None] | None
    image_pull_secrets: str | Sequence[str] | None
    imagePullSecrets: str | Sequence[str] | None
    extra_env: Sequence[EnvVar | EnvVarDict] | None
    extraEnv: Sequence[EnvVar | EnvVarDict] | None
    extra_args: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extraArgs: list[str] | list[bool] | list[int] | tuple[str | bool | int, ...] | None
    extra_volumes: Sequence[Volume | VolumeDict] | None
    extraVolumes: Sequence[Volume | VolumeDict] | None
    extra_volume_mounts: Sequence[VolumeMount | VolumeMountDict] | None
    extraVolumeMounts: Sequence[VolumeMount | VolumeMountDict] | None
    extra_host_path_mounts: Sequence[HostPathMount | HostPathMountDict] | None
    extraHostPathMounts: Sequence[HostPathMount | HostPathMountDict] | None
    enable: bool | None
    period_seconds: int | None
    periodSeconds: int | None
    timeout_seconds: int | None
    timeoutSeconds: int | None
    failure_threshold_seconds: int | None
    failureThresholdSeconds: int | None
    success_threshold_seconds: int | None
    successThresholdSeconds: int | None
    stale_threshold_seconds: int | None
    staleThresholdSeconds: int | None
    condition_type: str | None
    conditionType: str | None
    outside_name: str | None
    outsideName: str | None
    fallback_resolvers: str | Resolver | Sequence[str | Resolver] | None
    fallbackResolvers: str | Resolver | Sequence[str | Resolver] | None
    paths: PathSettings | PathSettingsDict | None
    karmada: KarmadaSettings | KarmadaSettingsDict | None


class RelabelingDict(TypedDict, total=False):
    action: (
        Literal[
            "replace",
            "keep",
            "drop",
            "keepequal",
            "dropequal",
            "hashmod",
            "labelmap",
            "labeldrop",
            "labelkeep",
            "lowercase",
            "uppercase",
        ]
        | None
    )
    source_labels: list[str] | tuple[str, ...] | None
    sourceLabels: list[str] | tuple[str, ...] | None
    separator: str | bool | int | None
    regex: str | bool | int | None
    target_label: str | bool | int | None
    targetLabel: str | bool | int | None
    replacement: str | bool | int | None
    modulus: int | None


class ScrapeDict(TypedDict, total=False):
    enable: bool | None
    namespace: str | None
    labels: Mapping[str, str | None] | None
    annotations: Mapping[str, str | bool | int | None] | None
    interval: str | None
    scrape_timeout: str | None
    scrapeTimeout: str | None
    job_label: str | None
    jobLabel: str | None
    relabelings: Sequence[Relabeling | RelabelingDict] | None
    metric_relabelings: Sequence[Relabeling | RelabelingDict] | None
    metricRelabelings: Sequence[Relabeling | RelabelingDict] | None


class ServiceScrapeDict(TypedDict, total=False):
    enable: bool | None
    namespace: str | None
    labels: Mapping[str, str | None] | None
    annotations: Mapping[str, str | bool | int | None] | None
    interval: str | None
    scrape_timeout: str | None
    scrapeTimeout: str | None
    job_label: str | None
    jobLabel: str | None
    relabelings: Sequence[Relabeling | RelabelingDict] | None
    metric_relabelings: Sequence[Relabeling | RelabelingDict] | None
    metricRelabelings: Sequence[Relabeling | RelabelingDict] | None
    service: bool | None


class PrometheusSettingsDict(TypedDict, total=False):
    enable: bool | None
    network: bool | None
    labels: Mapping[str, str | None] | None
    alert_labels: Mapping[str, str | None] | None
    alertLabels: Mapping[str, str | None] | None
    agent: ServiceScrape | ServiceScrapeDict | None
    operator: ServiceScrape | ServiceScrapeDict | None
    envoy: ServiceScrape | ServiceScrapeDict | None
    hubble: Scrape | ScrapeDict | None
    relay: Scrape | ScrapeDict | None
    coredns: Scrape | ScrapeDict | None
    kube_proxy: Scrape | ScrapeDict | None
    kubeProxy: Scrape | ScrapeDict | None


class DashboardSettingsDict(TypedDict, total=False):
    enable: bool | None
    namespace: str | None
    label: str | None
    label_value: str | None
    labelValue: str | None
    annotations: Mapping[str, str | bool | int | None] | None


class MonitorsDict(TypedDict, total=False):
    service_map: ServiceMapSettings | ServiceMapSettingsDict | None
    serviceMap: ServiceMapSettings | ServiceMapSettingsDict | None
    dns: DnsDetectorSettings | DnsDetectorSettingsDict | None
    prometheus: PrometheusSettings | PrometheusSettingsDict | None
    dashboard: DashboardSettings | DashboardSettingsDict | None


class KeyGenerationsDict(TypedDict, total=False):
    kubernetes_ca: int | None
    kubernetesCa: int | None
    etcd_ca: int | None
    etcdCa: int | None
    aggregation_ca: int | None
    aggregationCa: int | None
    service_account_key: int | None
    serviceAccountKey: int | None
    token: int | None


class BootstrapDict(TypedDict, total=False):
    enable: bool | None
    etcd_servers: str | Server | Sequence[str | Server] | None
    etcdServers: str | Server | Sequence[str | Server] | None
    extra_apiserver_names: str | Server | Sequence[str | Server] | None
    extraApiserverNames: str | Server | Sequence[str | Server] | None
    secure_port: int | None
    securePort: int | None
    service_account_issuer: str | Sequence[str] | None
    serviceAccountIssuer: str | Sequence[str] | None
    certificate_days: int | None
    certificateDays: int | None
    renew_before_days: int | None
    renewBeforeDays: int | None
    key_generations: KeyGenerations | KeyGenerationsDict | None
    keyGenerations: KeyGenerations | KeyGenerationsDict | None


class RolloutDict(TypedDict, total=False):
    max_unavailable: int | str | None
    maxUnavailable: int | str | None
    timeout_seconds: int | None
    timeoutSeconds: int | None
    verify: Literal["auto", "required", "off"] | None
    rollback: bool | None
    soak_seconds: int | None
    soakSeconds: int | None


class ClusterConfigDict(TypedDict, total=False):
    cluster_name: str | None
    clusterName: str | None
    apiserver: ApiServer | ApiServerDict | None
    networking: Literal["cilium", "flannel", "none"] | None
    pod_cidr: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    podCidr: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    service_cidr: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    serviceCidr: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    node_cidrs: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    nodeCidrs: str | IPv4Network | IPv6Network | Sequence[str | IPv4Network | IPv6Network] | None
    max_nodes: int | None
    maxNodes: int | None
    cluster_domain_suffix: str | None
    clusterDomainSuffix: str | None
    daemonset_tolerations: str | Sequence[str] | None
    daemonsetTolerations: str | Sequence[str] | None
    kubernetes_version: str | Version | None
    kubernetesVersion: str | Version | None
    distribution: Literal["typhoon", "kubeadm", "talos", "k3s"] | None
    naming: Literal["typhoon", "upstream"] | None
    registry: str | None
    images: Images | ImagesDict | None
    image_pull_secrets: str | Sequence[str] | None
    imagePullSecrets: str | Sequence[str] | None
    common_labels: Mapping[str, str | None] | None
    commonLabels: Mapping[str, str | None] | None
    cilium: CiliumSettings | CiliumSettingsDict | None
    flannel: FlannelSettings | FlannelSettingsDict | None
    coredns: CoreDnsSettings | CoreDnsSettingsDict | None
    kube_proxy: KubeProxySettings | KubeProxySettingsDict | None
    kubeProxy: KubeProxySettings | KubeProxySettingsDict | None
    monitors: Monitors | MonitorsDict | None
    bootstrap: Bootstrap | BootstrapDict | None
    wait: bool | None
    rollout: Rollout | RolloutDict | None
    protect: Literal["none", "cni", "all"] | None
    allow_changes: str | Sequence[str] | None
    allowChanges: str | Sequence[str] | None
