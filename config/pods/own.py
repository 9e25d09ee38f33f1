"""What Eyewall's own pods already hold, under any settings, so that checks can refuse what would clash with it.

A test compares this with the rendered pods.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from eyewall.config import constants
from eyewall.config.model import ClusterSettings
from eyewall.config.names import Labels, Names
from eyewall.config.workload import Workload

NODE_CRITICAL, CLUSTER_CRITICAL = "system-node-critical", "system-cluster-critical"


class Own(NamedTuple):
    """Lists are words. A final `*` stands for every name that starts that way."""

    title: str
    labels: Callable[[Names], Labels]
    is_daemon_set: bool = False
    builds_the_network: bool = False
    """It runs on the host's network, and other pods wait for it."""
    priority_class: str = ""
    volumes: str = ""
    paths: str = ""
    """Its mounts, and where else its program looks for settings."""
    variables: str = ""
    """Those that Eyewall sets, and those from which its program reads what Eyewall decides."""


_MONITOR_VARIABLES = "POD_NAME POD_NAMESPACE POD_UID PORT MALLOC_ARENA_MAX SERVICE_ACCOUNT_DIR"
# Cilium also merges a file from the home folder, /root.
_CILIUM_PATHS = f"{constants.CILIUM_CONFIG_DIR} /root"

OWN = {
    "cilium.agent": Own(
        "Cilium's agents",
        lambda names: names.cilium.agent_labels,
        is_daemon_set=True,
        builds_the_network=True,
        priority_class=NODE_CRITICAL,
        volumes="""lib-modules xtables-lock var-run-cilium cilium-netns sys-fs-bpf cilium-cgroup cni-bin-dir
        cni-conf-dir envoy-sockets hostproc proc-sys-net proc-sys-kernel config node-settings hubble-tls first-settings
        ip-masq-agent first-ip-masq-agent""",
        paths=f"""{_CILIUM_PATHS} /lib/modules /run/xtables.lock {constants.CILIUM_RUN_DIR} /sys/fs/bpf
        {constants.CILIUM_CNI_CONF_MOUNT} {constants.HUBBLE_TLS_DIR} {constants.CILIUM_PROC_MOUNT}/sys /first-settings
        /etc/config /var/lib/cilium/ip-masq-agent /var/lib/cilium/bpf /var/lib/cilium/clustermesh /cni-uninstall.sh""",
        variables="CILIUM_*",
    ),
    "cilium.operator": Own(
        "Cilium's operator",
        lambda names: names.cilium.operator_labels,
        builds_the_network=True,
        priority_class=CLUSTER_CRITICAL,
        volumes="config",
        paths=_CILIUM_PATHS,
        variables="CILIUM_*",
    ),
    "cilium.envoy": Own(
        "Envoy",
        lambda names: names.envoy.labels,
        is_daemon_set=True,
        builds_the_network=True,
        priority_class=NODE_CRITICAL,
        volumes="envoy-sockets envoy-artifacts bpf-maps envoy-config first-settings",
        paths=f"{constants.CILIUM_RUN_DIR}/envoy /sys/fs/bpf /etc/cilium-envoy /first-settings",
    ),
    "cilium.hubble.relay": Own(
        "Hubble Relay",
        lambda names: names.hubble.relay_labels,
        volumes="config tls",
        paths="/etc/hubble-relay /var/lib/hubble-relay",
        variables="RELAY_*",
    ),
    "cilium.hubble.ui": Own(
        "Hubble UI",
        lambda names: names.hubble_ui.labels,
        volumes="hubble-ui-nginx-conf tmp-dir hubble-ui-client-certs",
        paths="/etc/nginx /tmp /var/lib/hubble-ui /docker-entrypoint.d /docker-entrypoint.sh",
        variables="EVENTS_SERVER_PORT FLOWS_API_ADDR TLS_*",
    ),
    "flannel": Own(
        "flannel",
        lambda names: names.flannel.selector,
        is_daemon_set=True,
        builds_the_network=True,
        priority_class=NODE_CRITICAL,
        volumes="flannel-config run-flannel cni-bin-dir cni-conf-dir xtables-lock first-settings",
        paths="/etc/kube-flannel /run/flannel /run/xtables.lock /first-settings /opt/bin",
        variables="FLANNELD_* POD_NAME POD_NAMESPACE POD_IPS",
    ),
    "kubeProxy": Own(
        "kube-proxy",
        lambda names: names.kube_proxy.selector,
        is_daemon_set=True,
        builds_the_network=True,
        priority_class=NODE_CRITICAL,
        volumes="kubeconfig lib-modules etc-ssl etc-pki xtables-lock",
        paths="/etc/kubernetes /lib/modules /etc/ssl/certs /etc/pki /run/xtables.lock",
        variables="KEPT_ENDPOINT",
    ),
    "coredns": Own(
        "CoreDNS",
        lambda names: names.coredns.selector,
        priority_class=CLUSTER_CRITICAL,
        volumes="config",
        paths="/etc/coredns /coredns",
    ),
    "monitors.dns": Own(
        "the DNS detector",
        lambda names: names.dns_detector.selector,
        is_daemon_set=True,
        priority_class=NODE_CRITICAL,
        volumes="code memory karmada",
        paths="/monitor /var/lib/detector /etc/karmada",
        variables=f"{_MONITOR_VARIABLES} SETTINGS POD_IPS APISERVER_* MEMORY_DIR KARMADA_DIR RESOLV_CONF",
    ),
    "monitors.serviceMap": Own(
        "the service-map monitor",
        lambda names: names.service_map.selector,
        priority_class=CLUSTER_CRITICAL,
        volumes="code cilium-run",
        paths=f"/monitor {constants.CILIUM_RUN_DIR}",
        variables=f"{_MONITOR_VARIABLES} CHECK_INTERVAL_SECONDS MONITOR_SETTINGS",
    ),
}


class Pods(NamedTuple):
    """One workload's pods, as the settings have them."""

    setting: str
    settings: Workload
    own: Own
    own_labels: Labels
    runs: bool

    @property
    def labels(self) -> Labels:
        return {**self.settings.pod_labels, **self.own_labels}

    @property
    def others_wait_for_it(self) -> bool:
        return self.own.builds_the_network or self.setting == "coredns"


def every_workload(config: ClusterSettings) -> Iterator[Pods]:
    for setting, settings in config.groups():
        if isinstance(settings, Workload):
            own = OWN.get(setting) or Own(setting, lambda _: {})
            if setting == "monitors.serviceMap" and config.monitors.service_map.source == "socket":
                own = own._replace(is_daemon_set=True, priority_class=NODE_CRITICAL)
            yield Pods(setting, settings, own, own.labels(config.names), setting not in OWN or config.declares(setting))


def is_among(name: str, words: str) -> bool:
    return any(name.startswith(word[:-1]) if word.endswith("*") else name == word for word in words.split())
