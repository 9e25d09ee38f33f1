"""Names, labels, ports and paths, each defined once. Object names and selectors are Typhoon's and never change."""

from collections.abc import Mapping

NAMESPACE = "kube-system"
FIELD_MANAGER = "eyewall"
CONFIG_HASH_ANNOTATION = "eyewall.io/config-hash"
ENDPOINT_HASH_ANNOTATION = "eyewall.io/endpoint-hash"

RBAC_GROUP = "rbac.authorization.k8s.io"
RBAC_API_VERSION = f"{RBAC_GROUP}/v1"
PROMETHEUS_API_VERSION = "monitoring.coreos.com/v1"

ROLLOUT = "eyewall-rollout"
ROLLOUT_KEY = "settings.json"

IN_CLUSTER = "in-cluster"
IN_CLUSTER_HOST_KEY = "apiserver-host"
IN_CLUSTER_PORT_KEY = "apiserver-port"
KUBECONFIG_IN_CLUSTER = "kubeconfig-in-cluster"
KUBECONFIG_KEY = "kubeconfig"
APISERVER_PORT = 6443

CNI_BIN_DIR = "/opt/cni/bin"
CNI_CONF_DIR = "/etc/cni/net.d"

CILIUM = "cilium"
CILIUM_API_VERSIONS = ("cilium.io/v2alpha1", "cilium.io/v2")
CILIUM_AGENT = "cilium-agent"
CILIUM_AGENT_SELECTOR = {"k8s-app": CILIUM_AGENT}
CILIUM_OPERATOR = "cilium-operator"
CILIUM_OPERATOR_SELECTOR = {"name": CILIUM_OPERATOR}
CILIUM_CONFIG_DIR = "/tmp/cilium/config-map"
CILIUM_RUN_DIR = "/var/run/cilium"
CILIUM_SOCKET = f"{CILIUM_RUN_DIR}/cilium.sock"
CILIUM_CNI_CONF_MOUNT = "/host/etc/cni/net.d"
CILIUM_PROC_MOUNT = "/host/proc"
CILIUM_AGENT_HEALTH_PORT = 9876
CILIUM_AGENT_METRICS_PORT = 9962
CILIUM_OPERATOR_HEALTH_PORT = 9234
CILIUM_OPERATOR_METRICS_PORT = 9963
CILIUM_ENVOY_METRICS_PORT = 9964
CILIUM_CLUSTER_HEALTH_PORT = 4240

HUBBLE_PORT = 4244
HUBBLE_METRICS_PORT = 9965
HUBBLE_SERVER_CERTS = "hubble-server-certs"
HUBBLE_TLS_DIR = "/var/lib/cilium/tls/hubble"
HUBBLE_PEER = "hubble-peer"
HUBBLE_PEER_PORT = 443
HUBBLE_RELAY = "hubble-relay"
HUBBLE_RELAY_SELECTOR = {"k8s-app": HUBBLE_RELAY}
HUBBLE_RELAY_CONFIG = "hubble-relay-config"
HUBBLE_RELAY_CERTS = "hubble-relay-client-certs"
HUBBLE_RELAY_PORT = 4245
HUBBLE_RELAY_HEALTH_PORT = 4222

CONTROL_PLANE_ASSETS_TYPE = "eyewall:index:ControlPlaneAssets"
ETCD_PORT = 2379
ETCD_PEER_PORT = 2380
KUBELET_PORT = 10250
CONTROLLER_MANAGER_PORT = 10257
SCHEDULER_PORT = 10259

COREDNS = "coredns"
COREDNS_ROLE = "system:coredns"
COREDNS_SERVICE_SELECTOR = {"k8s-app": COREDNS}
COREDNS_SELECTOR = {**COREDNS_SERVICE_SELECTOR, "tier": "control-plane"}
DNS_PORT = 53
COREDNS_HEALTH_PORT = 8080
COREDNS_READY_PORT = 8181
COREDNS_METRICS_PORT = 9153

KUBE_PROXY = "kube-proxy"
KUBE_PROXY_SELECTOR = {"k8s-app": KUBE_PROXY, "tier": "node"}
KUBE_PROXY_METRICS_PORT = 10249
NODE_HEALTH_PORT = 10256

FLANNEL = "flannel"
FLANNEL_CONFIG = "flannel-config"
FLANNEL_SELECTOR = {"k8s-app": FLANNEL}

# The DaemonSet, its selector, port and Lease are named as Karmada's detector names them.
DNS_DETECTOR = "service-name-resolution-detector"
DNS_DETECTOR_SELECTOR = {"app": DNS_DETECTOR}
DNS_DETECTOR_PORT = 8081
DNS_DETECTOR_LEASE = "cluster-problem-detector-coredns-detector"
DNS_DETECTOR_KARMADA_SECRET = "karmada-kubeconfig"
DNS_DETECTOR_SETTINGS_VARIABLE = "SETTINGS"
DNS_VERDICT_ANNOTATION = "eyewall.io/dns-verdict"
MONITOR_ALERTS = "eyewall-monitors"

SERVICE_MAP_MONITOR = "cilium-service-map-monitor"
SERVICE_MAP_SELECTOR = {"app.kubernetes.io/name": SERVICE_MAP_MONITOR}
SERVICE_MAP_REPORT_ANNOTATION = "eyewall.io/service-map-report"
SERVICE_MAP_PORT = 8081

VXLAN_PORT = 8472
GENEVE_PORT = 6081
WIREGUARD_PORT = 51871
BGP_PORT = 179

CONTROL_PLANE_TAINTS = (
    "node-role.kubernetes.io/controller",
    "node-role.kubernetes.io/control-plane",
    "node-role.kubernetes.io/master",
    "CriticalAddonsOnly",
)
# A node carries these until its network works, so whatever builds that network must tolerate them.
BOOTSTRAP_TAINTS = (
    *CONTROL_PLANE_TAINTS,
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/network-unavailable",
    "node.cloudprovider.kubernetes.io/uninitialized",
    "node.cluster.x-k8s.io/uninitialized",
    "node.cilium.io/agent-not-ready",
)


def selector_of(labels: Mapping[str, str]) -> str:
    """Labels as the API server's `labelSelector` takes them."""
    return ",".join(f"{key}={value}" for key, value in labels.items())
