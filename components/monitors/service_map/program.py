"""The monitor's code, and what it is told about the agents and Services that it watches."""

import json
from collections.abc import Mapping

from eyewall.components.monitors import bundle
from eyewall.config import ClusterConfig, cilium_keys, constants, versions
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.names import selector_of
from eyewall.config.service_map import ALL_SERVICES

LIST_COMMAND = ["cilium-dbg", "service", "list", "-o", "json"]
# One exec for both: an exec costs far more than a listing, and the two then show nearly the same moment.
LIST_AND_KERNEL_COMMAND = ["sh", "-c", f"{' '.join(LIST_COMMAND)} && cilium-dbg bpf lb list -o json"]


def code() -> bundle.Bundle:
    return bundle.build("eyewall.monitors.service_map.main", ("eyewall/monitors/service_map/*.py", "websocket/*.py"))


def allowed_commands(config: ClusterConfig) -> list[list[str]]:
    """The plain listing is always allowed: the old pod still runs it while `checkKernel` is being turned on."""
    monitor = config.monitors.service_map
    if monitor.source == "socket":
        return []
    return [LIST_COMMAND, LIST_AND_KERNEL_COMMAND] if monitor.reads_kernel else [LIST_COMMAND]


def named_services(config: ClusterConfig) -> list[str]:
    """The Services that must exist. With no DNS Service and none named, the API server's stands in."""
    dns = [f"{constants.NAMESPACE}/{config.coredns.service_name}"] if config.coredns.runs else []
    named = [service for service in config.monitors.service_map.services if service != ALL_SERVICES]
    return sorted({*dns, *named}) or ["default/kubernetes"]


def environment(config: ClusterConfig) -> dict[str, str]:
    monitor = config.monitors.service_map
    settings: dict[str, object] = {
        "agent_selector": selector_of(config.names.cilium.agent_selector),
        "agent_container": config.names.cilium.agent_container,
        "agent_options": _agent_options(cilium_options(config)),
        "services": named_services(config),
        "all_services": monitor.watches_all,
        "confirm_seconds": monitor.confirm_seconds,
        "timeout_seconds": monitor.timeout_seconds,
        "concurrency": monitor.concurrency,
        "report_labels": dict(config.names.service_map.selector),
        "report_annotation": constants.SERVICE_MAP_REPORT_ANNOTATION,
        "check_kernel": monitor.reads_kernel,
    }
    if monitor.source == "socket":
        settings["socket"] = constants.CILIUM_SOCKET
    else:
        settings["command"] = LIST_AND_KERNEL_COMMAND if monitor.reads_kernel else LIST_COMMAND
    if versions.version_in_tag(config.image("cilium_agent")) != config.cilium.version:
        settings["cilium_version"] = str(config.cilium.version)
    # The kubelet expands $(NAME) in a value. Written as JSON's escape, a dollar sign stays text.
    text = json.dumps(settings, sort_keys=True).replace("$", r"\u0024")
    return {"CHECK_INTERVAL_SECONDS": str(monitor.interval_seconds), "MONITOR_SETTINGS": text}


def _agent_options(options: Mapping[str, str]) -> dict[str, object]:
    def is_on(key: str, default: bool = False) -> bool:
        return options[key] in cilium_keys.TRUE_WORDS if key in options else default

    return {
        "ipv4": is_on("enable-ipv4"),
        "ipv6": is_on("enable-ipv6"),
        "kube_proxy_replacement": is_on("kube-proxy-replacement"),
        "node_port": is_on("enable-node-port"),
        "external_ips": is_on("enable-external-ips"),
        "topology": is_on("enable-service-topology"),
        "internal_traffic_policy": is_on("enable-internal-traffic-policy", default=True),
        "terminating_endpoints": is_on("enable-k8s-terminating-endpoint", default=True),
        "service_proxy_name": options.get("k8s-service-proxy-name", ""),
    }


def follows_topology(config: ClusterConfig) -> bool:
    return bool(_agent_options(cilium_options(config))["topology"])
