"""The settings that the real agent is started on: every pair of Cilium's typed options."""

import functools

from eyewall.config import ClusterConfig, ConfigError
from eyewall.config.base import camel
from eyewall.config.workload import Workload
from tests.conformance import pairwise

SEED = 1
API_SERVER = "the cluster's own"
RANGES = {
    "ipv4": {"podCidr": ["10.20.0.0/14"], "serviceCidr": ["10.3.0.0/16"]},
    "dual": {"podCidr": ["10.20.0.0/16", "fd00:20::/56"], "serviceCidr": ["10.3.0.0/16", "fd00:3::/112"]},
    "ipv6": {"podCidr": ["fd00:20::/56"], "serviceCidr": ["fd00:3::/112"]},
}
_POOL_BLOCKS = {"ipv4": ["192.0.2.16/28"], "dual": ["192.0.2.16-192.0.2.20", "2001:db8::/120"], "ipv6": ["2001:db8::1"]}

# None leaves the setting out. `settings_of` fills in the values that depend on the ranges or the cluster.
OPTIONS = {
    "ranges": list(RANGES),
    "kubeProxy": [{"external": True}, {"enable": False}],
    "cilium.kubeProxyReplacement": ["hybrid", "full", "off"],
    "cilium.naming": ["typhoon", "upstream"],
    "cilium.envoy.daemonSet": [False, True],
    "cilium.envoy.connectTimeoutSeconds": [None, 5],
    "cilium.envoy.initialFetchTimeoutSeconds": [None, 0],
    "cilium.envoy.idleTimeoutSeconds": [None, 120],
    "cilium.envoy.maxConnectionDurationSeconds": [None, 3600],
    "cilium.envoy.maxRequestsPerConnection": [None, 1000],
    "cilium.envoy.keepNetBindService": [None, True],
    "cilium.envoy.metrics.enable": [True, False],
    "cilium.envoy.metrics.port": [None, 9970],
    "cilium.policySecrets": [False, True],
    "cilium.nodeConfigs": [False, True],
    "cilium.clusterId": [None, 7],
    "cilium.routingMode": ["tunnel", "native"],
    "cilium.nativeRoutingCidr": [None, "the pod ranges"],
    "cilium.autoDirectNodeRoutes": [False, True],
    "cilium.tunnelProtocol": ["vxlan", "geneve"],
    "cilium.tunnelPort": [None, 4789],
    "cilium.encryption": ["off", "wireguard"],
    "cilium.mtu": [None, 1450],
    "cilium.devices": [None, ["eth+"]],
    "cilium.ipam": ["cluster-pool", "kubernetes"],
    "cilium.nodeMaskSize": [24, 26],
    "cilium.nodeMaskSizeIpv6": [None, 72],
    "cilium.masquerade": ["bpf", "iptables", "off"],
    "cilium.masqueradeIpv6": [False, True],
    "cilium.legacyHostRouting": [False, True],
    "cilium.loadBalancer.mode": ["snat", "dsr", "hybrid"],
    "cilium.loadBalancer.algorithm": ["random", "maglev"],
    "cilium.socketLbHostNamespaceOnly": [False, True],
    "cilium.ipPools": [None, "one pool"],
    "cilium.l2Announcements.enable": [False, True],
    "cilium.l2Announcements.policy": [True, False],
    "cilium.l2Announcements.interfaces": [None, ["^eth[0-9]+$"]],
    "cilium.l2Announcements.nodeSelector": [None, {"kubernetes.io/os": "linux"}],
    "cilium.bgpControlPlane": [False, True],
    "cilium.hubble.enable": [True, False],
    "cilium.hubble.metrics": [None, []],
    "cilium.apiServerUrls": [None, API_SERVER],
    "cilium.apiClientQps": [None, 30],
    "cilium.apiClientBurst": [None, 80],
    "cilium.cniBinDir": [None, "/var/lib/cni/bin"],
    "cilium.cniConfDir": [None, "/var/lib/cni/conf"],
    "cilium.cniExclusive": [True, False],
    "cilium.privileged": [True, False],
    "cilium.loadKernelModules": [True, False],
    "cilium.mountCgroup": [True, False],
    "cilium.cgroupRoot": [None, "/run/cgroup2"],
}
NOT_VARIED = {
    **dict.fromkeys(
        ("cilium.gatewayApi", "cilium.ingress", "cilium.envoyConfig", "cilium.loadBalancer.l7"),
        "routes.py has installs of their own, with Gateways and Ingresses to serve",
    ),
    "cilium.version": "each minor gets rows of its own",
    "cilium.extraConfig": "it is not typed; test_refused_settings.py covers it",
    "cilium.agent": "the scheduler and kubelet read it, not Cilium",
    "cilium.operator": "likewise",
    **{f"cilium.envoy.{name}": "likewise" for name in map(camel, Workload.model_fields)},
    "cilium.operatorDisruptionBudget": "only evictions read it",
    "cilium.operatorReplicas": "each replica needs a node",
    "cilium.hubble.relay": "it is another program, with certificates that a render lacks",
    "cilium.hubble.ui": "it is another program",
    **dict.fromkeys(
        (f"cilium.envoy.{name}" for name in ("logFormat", "logFormatJson", "capabilities", "privileged")),
        "only Envoy's own pods read it",
    ),
    **dict.fromkeys(
        (f"cilium.envoy.{name}" for name in ("streamIdleTimeoutSeconds", "maxConcurrentRetries", "logLevel")),
        "Cilium 1.16 lacks its key; test_install.py sets it",
    ),
    **dict.fromkeys(
        (f"cilium.{name}" for name in ("chaining", "ipMasqAgent", "removeAwsRules", "unmanagedPods")),
        "chains.py lays it over a case that accepts it",
    ),
    "cilium.sysctlFix": "it only drops an init container, and the test nodes' sysctls are read-only",
}
# A level that needs more than the test machine's kernel may have, and what the agent says as it stops there.
KERNEL_LIMITS = {("cilium.encryption", "wireguard"): "WireGuard not supported by the Linux kernel"}


def settings_of(case, base):
    """Nest a case's values into the settings of a cluster."""
    ranges, server = RANGES[case["ranges"]], base["apiserver"]
    filled = {
        "cilium.nativeRoutingCidr": ranges["podCidr"],
        "cilium.ipPools": {"pool": {"blocks": _POOL_BLOCKS[case["ranges"]], "serviceSelector": {"pool": "this"}}},
        "cilium.apiServerUrls": [f"https://{server['host']}:{server['port']}"],
    }
    settings = {**base, **ranges, "clusterName": "east", "cilium": dict(base["cilium"])}
    for name, value in case.items():
        if name != "ranges" and value is not None:
            *sections, key = name.split(".")
            section = functools.reduce(lambda parent, child: parent.setdefault(child, {}), sections, settings)
            section[key] = filled.get(name, value)
    return settings


def kernel_limit(case):
    return next((message for (name, level), message in KERNEL_LIMITS.items() if case[name] == level), None)


def generate(base, versions):
    """Return cases that every version accepts, and the pairs of (option, value) that no such case can hold."""
    sizes = {name: len(levels) for name, levels in OPTIONS.items()}

    def case_of(row):
        return {name: OPTIONS[name][level] for name, level in row.items()}

    def accepts(row):
        try:
            for version in versions:
                ClusterConfig(**settings_of(case_of(row), base | {"cilium": {"version": version}}))
        except ConfigError:
            return False
        return True

    # The limited levels get rows of their own, so that they take no other pair down with them.
    pairs = pairwise.all_pairs(sizes)
    limited = {(name, OPTIONS[name].index(level)) for name, level in KERNEL_LIMITS}
    anywhere = {pair for pair in pairs if not limited & set(pair)}
    rows, refused = pairwise.cover(sizes, lambda row: not limited & row.items() and accepts(row), anywhere, SEED)
    more, refused = pairwise.cover(sizes, accepts, (pairs - anywhere) | refused, SEED)
    return [case_of(row) for row in rows + more], [case_of(dict(pair)) for pair in sorted(refused)]
