"""The keys and names by which kubeadm finds its own settings in a cluster."""

CLUSTER_CONFIG_MAP = "kubeadm-config"
CLUSTER_KEY = "ClusterConfiguration"
COREFILE_KEY = "Corefile"
PROXY_CONFIG_DIR = "/var/lib/kube-proxy"
PROXY_CONFIG_KEY = "config.conf"
PROXY_KUBECONFIG_KEY = "kubeconfig.conf"
PROXY_CONFIG_TYPE = (("apiVersion", "kubeproxy.config.k8s.io/v1alpha1"), ("kind", "KubeProxyConfiguration"))
# Who `kubeadm join` is, until the node has a certificate.
JOINING_NODES = "system:bootstrappers:kubeadm:default-node-token"
