"""The DaemonSet of kube-proxy."""

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core

from eyewall.components import pods
from eyewall.config import ClusterConfig, addresses, constants, proxy_options

_KUBECONFIG_DIR = "/etc/kubernetes"
# Read-only host folders. On some systems the certificates in /etc/ssl/certs are links into /etc/pki.
_HOST_FOLDERS = {"lib-modules": "/lib/modules", "etc-ssl": "/etc/ssl/certs", "etc-pki": "/etc/pki"}


def daemon_set(config: ClusterConfig, endpoint_hash: pulumi.Input[str]) -> apps.DaemonSetInitArgs:
    volumes = [
        pods.config_map_volume("kubeconfig", config.names.endpoint.kubeconfig_config_map),
        *(pods.host_volume(name, path) for name, path in _HOST_FOLDERS.items()),
        pods.xtables_lock()[0],
    ]
    spec = pods.pod_spec(
        config,
        config.kube_proxy,
        account=config.names.kube_proxy.name,
        containers=[_kube_proxy(config)],
        volumes=volumes,
        tolerations=pods.tolerate_all() if config.kube_proxy_naming == "upstream" else pods.tolerate_bootstrap(config),
        host_network=True,
        priority_class_name="system-node-critical",
    )
    annotations = {constants.ENDPOINT_HASH_ANNOTATION: endpoint_hash}
    return pods.daemon_set(
        config,
        config.names.kube_proxy.name,
        selector=config.names.kube_proxy.selector,
        annotations=annotations,
        spec=spec,
    )


def _kube_proxy(config: ClusterConfig) -> core.ContainerArgs:
    # /healthz also fails on a node that is being deleted, to drain it from load balancers.
    liveness_path = "/livez" if config.kubernetes_version >= (1, 28) else "/healthz"
    health_listener, metrics_listener = proxy_options.health_listener(config), proxy_options.metrics_listener(config)
    health = _asking(liveness_path, *health_listener)
    # While the health port passes from Cilium to kube-proxy, Cilium answers on it. The metrics port is ours alone.
    started = _asking("/healthz", *metrics_listener)
    return core.ContainerArgs(
        name=config.names.kube_proxy.name,
        image=config.image("kube_proxy"),
        command=["kube-proxy", *_flags(config)],
        env=[
            pods.field_env("NODE_NAME", "spec.nodeName"),
            pods.field_env("KEPT_ENDPOINT", f"metadata.annotations['{constants.KEPT_ENDPOINT_ANNOTATION}']"),
        ],
        ports=[
            pods.port("metrics", metrics_listener[1]),
            pods.port("health", health_listener[1]),
        ],
        startup_probe=core.ProbeArgs(http_get=started, period_seconds=2, failure_threshold=150),
        liveness_probe=core.ProbeArgs(http_get=health, initial_delay_seconds=15, timeout_seconds=15),
        readiness_probe=core.ProbeArgs(http_get=health, period_seconds=5, timeout_seconds=5),
        resources=pods.resources(config.kube_proxy, cpu="50m", memory="50Mi"),
        # It writes the node's sysctls and conntrack limits, and loads kernel modules.
        security_context=core.SecurityContextArgs(privileged=True),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[
            pods.mount("kubeconfig", _KUBECONFIG_DIR, read_only=True),
            *(pods.mount(name, path, read_only=True) for name, path in _HOST_FOLDERS.items()),
            pods.xtables_lock()[1],
        ],
    )


def _asking(path: str, host: str, port: int) -> core.HTTPGetActionArgs:
    """Without a host, the kubelet asks at the node's address."""
    return core.HTTPGetActionArgs(path=path, port=port, host=host if addresses.is_loopback(host) else None)


def _flags(config: ClusterConfig) -> list[str]:
    """Flags rather than `--config`: kube-proxy exits when that file changes, on all nodes at once."""
    flags = {
        **proxy_options.pod_traffic(config),
        "hostname-override": "$(NODE_NAME)",
        "kubeconfig": f"{_KUBECONFIG_DIR}/{constants.KUBECONFIG_KEY}",
        # Empty, unless a staged rollout has set it on a pod that it has yet to reach.
        "master": "$(KEPT_ENDPOINT)",
        "bind-address": proxy_options.any_address(config),
        **proxy_options.options(config),
    }
    return [f"--{name}={text}" for name, text in flags.items()]
