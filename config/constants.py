"""Keys, paths and ports that are the same under any naming. `names.py` has those that are not."""

NAMESPACE = "kube-system"
FIELD_MANAGER = "eyewall"
# It names our field manager. The provider creates objects under a manager of its own, so `managedFields` cannot tell
# which objects are ours, and this annotation does.
OWNER_ANNOTATION = "pulumi.com/patchFieldManager"
CONFIG_HASH_ANNOTATION = "eyewall.io/config-hash"
ENDPOINT_HASH_ANNOTATION = "eyewall.io/endpoint-hash"

RBAC_GROUP = "rbac.authorization.k8s.io"
RBAC_API_VERSION = f"{RBAC_GROUP}/v1"
PROMETHEUS_API_VERSION = "monitoring.coreos.com/v1"

ROLLOUT = "eyewall-rollout"
ROLLOUT_KEY = "settings.json"
ROLLOUT_DETAILS_KEY = "details.json"
# The ConfigMap that exists from the start of an update until one finishes.
UNFINISHED_ROLLOUT = "eyewall-rollout-unfinished"
# A new value makes Pulumi write an object again, although its state shows no change.
REWRITE_ANNOTATION = "eyewall.io/rewrite"
# On a kube-proxy pod: the API server's URL, which then wins over the one in its ConfigMap.
KEPT_ENDPOINT_ANNOTATION = "eyewall.io/kept-endpoint"
PROBE_LABEL = "eyewall.io/probe"
PROBE_PORT = 8473

IN_CLUSTER_HOST_KEY = "apiserver-host"
IN_CLUSTER_PORT_KEY = "apiserver-port"
KUBECONFIG_KEY = "kubeconfig"
APISERVER_PORT = 6443

CNI_BIN_DIR = "/opt/cni/bin"
CNI_CONF_DIR = "/etc/cni/net.d"

CILIUM_API_VERSIONS = ("cilium.io/v2alpha1", "cilium.io/v2")
CILIUM_CONFIG_DIR = "/tmp/cilium/config-map"
CILIUM_RUN_DIR = "/var/run/cilium"
CILIUM_SOCKET = f"{CILIUM_RUN_DIR}/cilium.sock"
CILIUM_CNI_CONF_MOUNT = "/host/etc/cni/net.d"
CILIUM_PROC_MOUNT = "/host/proc"
CILIUM_CLUSTER_HEALTH_PORT = 4240

HUBBLE_TLS_DIR = "/var/lib/cilium/tls/hubble"

CONTROL_PLANE_ASSETS_TYPE = "eyewall:index:ControlPlaneAssets"
ETCD_PORT = 2379
ETCD_PEER_PORT = 2380
KUBELET_PORT = 10250
CONTROLLER_MANAGER_PORT = 10257
SCHEDULER_PORT = 10259

DNS_PORT = 53

NODE_HEALTH_PORT = 10256


DNS_DETECTOR_SETTINGS_VARIABLE = "SETTINGS"
DNS_VERDICT_ANNOTATION = "eyewall.io/dns-verdict"
DNS_HEARTBEAT_ANNOTATION = "eyewall.io/dns-heartbeat"
# On the Leases that the detectors make, with the value `heartbeat` or `roster`.
DNS_LEASE_LABEL = "eyewall.io/dns-detector"

SERVICE_MAP_REPORT_ANNOTATION = "eyewall.io/service-map-report"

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
