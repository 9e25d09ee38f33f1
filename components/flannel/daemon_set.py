"""The DaemonSet of flannel, and its rights."""

from collections.abc import Mapping

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import objects, pods
from eyewall.components.flannel.config import CNI_CONF, NET_CONF
from eyewall.config import ClusterConfig

_RUN_DIR = "/run/flannel"
_CONFIG_DIR = "/etc/kube-flannel"
_FIRST_SETTINGS = pods.FirstSettings(_CONFIG_DIR, f"--net-config-path={{}}/{NET_CONF}")


def cluster_role(config: ClusterConfig) -> rbac.ClusterRoleInitArgs:
    rules = [
        objects.rule("", "pods", "get"),
        objects.rule("", "nodes", "get list watch"),
        # Each node's tunnel address is kept in its annotations.
        objects.rule("", "nodes/status", "patch"),
    ]
    return objects.cluster_role(config.names.flannel.name, rules)


def daemon_set(config: ClusterConfig, annotations: Mapping[str, pulumi.Input[str]]) -> apps.DaemonSetInitArgs:
    volumes = [
        pods.config_map_volume("flannel-config", config.names.flannel.config_map),
        pods.host_volume("run-flannel", _RUN_DIR, "DirectoryOrCreate"),
        pods.host_volume("cni-bin-dir", config.flannel.cni_bin_dir, "DirectoryOrCreate"),
        pods.host_volume("cni-conf-dir", config.flannel.cni_conf_dir, "DirectoryOrCreate"),
        pods.xtables_lock()[0],
        _FIRST_SETTINGS.volume(),
    ]
    spec = pods.pod_spec(
        config,
        config.flannel,
        account=config.names.flannel.name,
        init_containers=[_install_cni(config)],
        containers=[_flannel(config)],
        volumes=volumes,
        tolerations=pods.tolerate_bootstrap(config),
        host_network=True,
        priority_class_name="system-node-critical",
    )
    return pods.daemon_set(
        config, config.names.flannel.name, selector=config.names.flannel.selector, annotations=annotations, spec=spec
    )


def _install_cni(config: ClusterConfig) -> core.ContainerArgs:
    return core.ContainerArgs(
        name="install-cni",
        image=config.image("flannel_cni"),
        command=["/install-cni.sh"],
        env=[pods.config_map_env("CNI_NETWORK_CONFIG", config.names.flannel.config_map, CNI_CONF)],
        resources=pods.init_resources(),
        security_context=core.SecurityContextArgs(
            allow_privilege_escalation=False, se_linux_options=pods.host_access()
        ),
        volume_mounts=[
            pods.mount("cni-bin-dir", "/host/opt/cni/bin"),
            pods.mount("cni-conf-dir", "/host/etc/cni/net.d"),
        ],
    )


def _flannel(config: ClusterConfig) -> core.ContainerArgs:
    # Devices, routes and iptables rules.
    capabilities = core.CapabilitiesArgs(add=["NET_ADMIN", "NET_RAW"])
    return core.ContainerArgs(
        name=config.names.flannel.name,
        image=config.image("flannel"),
        command=_FIRST_SETTINGS.command("/opt/bin/flanneld", "--ip-masq", "--kube-subnet-mgr", "--iface=$(POD_IP)"),
        env=[
            pods.field_env("POD_NAME", "metadata.name"),
            pods.field_env("POD_NAMESPACE", "metadata.namespace"),
            pods.field_env("POD_IP", "status.podIP"),
            *pods.apiserver_env(config),
        ],
        resources=pods.resources(config.flannel, cpu="100m", memory="50Mi"),
        security_context=core.SecurityContextArgs(capabilities=capabilities, se_linux_options=pods.host_access()),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[
            pods.mount("flannel-config", _CONFIG_DIR, read_only=True),
            pods.mount("run-flannel", _RUN_DIR),
            pods.xtables_lock()[1],
            _FIRST_SETTINGS.mount(),
        ],
    )
