"""Running kube-proxies, cut down to how they get their options, and settings for ours."""

import yaml
from hypothesis import strategies as st

from tests.installs.kubeadm import POD_CIDR


def proxy_with_flags(*flags, program="/usr/local/bin/kube-proxy"):
    container = {"command": [program, *flags], "volumeMounts": [{"name": "own", "mountPath": "/var/lib/kube-proxy"}]}
    volume = {"name": "own", "configMap": {"name": "kube-proxy"}}
    return {"spec": {"template": {"spec": {"containers": [container], "volumes": [volume]}}}}


def proxy_with_file(text, *flags):
    """The DaemonSet and the ConfigMap."""
    own = ("--config=/var/lib/kube-proxy/config.conf", "--hostname-override=$(NODE_NAME)")
    return proxy_with_flags(*own, *flags), {"data": {"config.conf": text}}


def proxy_file(**fields):
    """kubeadm writes what is not set as zeros and nulls."""
    unset = {
        "conntrack": {"maxPerCore": None, "udpTimeout": "0s"},
        "iptables": {"masqueradeBit": None, "syncPeriod": "0s", "masqueradeAll": False},
        "logging": {"flushFrequency": 0, "options": {"json": {"infoBufferSize": "0"}}},
        "metricsBindAddress": "",
        "mode": "",
    }
    kind = {"apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration"}
    return yaml.safe_dump({**kind, "clusterCIDR": POD_CIDR, **unset, **fields})


# No value is kube-proxy's own default.
EXTRA_FLAGS = {
    "bind-address-hard-fail": "true",
    "config-sync-period": "10m0s",
    "conntrack-tcp-be-liberal": "true",
    "conntrack-tcp-timeout-close-wait": "0s",
    "conntrack-tcp-timeout-established": "2h0m0s",
    "conntrack-udp-timeout": "45s",
    "conntrack-udp-timeout-stream": "3m0s",
    "iptables-localhost-nodeports": "false",
    "iptables-masquerade-bit": "0",
    "ipvs-exclude-cidrs": "192.0.2.0/24,198.51.100.0/24",
    "ipvs-tcp-timeout": "15m0s",
    "ipvs-tcpfin-timeout": "2m0s",
    "ipvs-udp-timeout": "5m0s",
    "kube-api-burst": "40",
    "kube-api-content-type": "application/json",
    "kube-api-qps": "20.5",
    "log-flush-frequency": "1s",
    "logging-format": "json",
    "oom-score-adj": "0",
    "profiling": "true",
    "show-hidden-metrics-for-version": "1.33",
    "v": "2",
}
PROXY_CHOICES = {
    "mode": ["iptables", "nftables", "ipvs"],
    "conntrackMaxPerCore": [0, 65536],
    "conntrackMin": [0, 4096],
    "strictArp": [False, True],
    "ipvsScheduler": ["lc", "sh"],
    "metricsAddress": ["0.0.0.0", "::", "[::1]:10349", "127.0.0.1:10349"],
    "healthAddress": ["127.0.0.1", "0.0.0.0:10356"],
    "nodePortAddresses": [["primary"], ["192.0.2.0/24", "2001:db8::/64"]],
    "clusterCidr": [[], ["10.0.0.0/8"]],
    "masqueradeAll": [False, True],
    "syncPeriod": ["10s", "1m30s"],
    "minSyncPeriod": ["500ms", "5s"],
    "featureGates": [{"AllBeta": True}, {"ContextualLogging": False, "LoggingAlphaOptions": True}],
}
PROXY_SETTINGS = st.fixed_dictionaries(
    {"extraFlags": st.lists(st.sampled_from(sorted(EXTRA_FLAGS.items())), max_size=4).map(dict)},
    optional={key: st.sampled_from(choices) for key, choices in PROXY_CHOICES.items()},
)
