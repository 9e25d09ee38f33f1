"""Whether the service-map monitor can be confined, and can keep up."""

from collections.abc import Iterator

from eyewall.config.model import ClusterSettings
from eyewall.config.pods import selection
from eyewall.config.problems import Problem, error, warning
from eyewall.config.service_map import ADMISSION_POLICIES_SINCE, ServiceMapSettings

_SECTION = "monitors.serviceMap"
_RELATED = (f"{_SECTION}.enable", f"{_SECTION}.source", "networking")
_MANY_NODES = 500


def check(config: ClusterSettings) -> Iterator[Problem]:
    monitor = config.monitors.service_map
    if not monitor.enable:
        return
    if not config.uses_cilium:
        if _changed(monitor, *ServiceMapSettings.model_fields):
            yield warning(_SECTION, f"has no effect, since networking is {config.networking}. Remove it.", *_RELATED)
        return
    if config.kubernetes_version < ADMISSION_POLICIES_SINCE:
        yield _unconfined(config)
    if monitor.source == "exec" and (config.max_nodes or 0) > _MANY_NODES:
        yield warning(
            f"{_SECTION}.source",
            f"is exec, which sends the listings of up to {config.max_nodes} nodes through the API server at every "
            "sweep. Use socket, or raise intervalSeconds.",
            "maxNodes",
            *_RELATED,
        )
    if monitor.source == "socket":
        yield from _socket(monitor)


def _changed(monitor: ServiceMapSettings, *fields: str) -> bool:
    defaults = ServiceMapSettings.model_validate({})
    return any(getattr(monitor, field) != getattr(defaults, field) for field in fields)


def _unconfined(config: ClusterSettings) -> Problem:
    since = ".".join(map(str, ADMISSION_POLICIES_SINCE))
    lack = f"Kubernetes {config.kubernetes_version} has no admission policies"
    if config.monitors.service_map.source == "exec":
        return error(
            f"{_SECTION}.source",
            f"is exec, but {lack} to confine it, and free exec in kube-system amounts to cluster admin. "
            f"Use Kubernetes {since} or later, set it to socket, or set {_SECTION}.enable to false.",
            "kubernetesVersion",
            *_RELATED,
        )
    return warning(
        f"{_SECTION}.source",
        f"is socket, and {lack}, so the monitor can write any Lease in kube-system and not only its own. "
        f"Use Kubernetes {since} or later.",
        "kubernetesVersion",
        *_RELATED,
    )


def _socket(monitor: ServiceMapSettings) -> Iterator[Problem]:
    if "check_kernel" in monitor.model_fields_set and monitor.check_kernel:
        yield warning(
            f"{_SECTION}.checkKernel",
            "is true, but the agent's socket does not show the kernel's maps, so they go unchecked. "
            "Set source to exec, or remove it.",
            *_RELATED,
        )
    if monitor.tolerations:
        yield warning(
            f"{_SECTION}.tolerations",
            "has no effect, since with source socket the monitor tolerates every taint. Remove it.",
            *_RELATED,
        )
    if monitor.node_selector or selection.node_terms(monitor.node_choice["affinity"]):
        yield warning(
            f"{_SECTION}.{'nodeSelector' if monitor.node_selector else 'affinity'}",
            "leaves the other nodes unchecked with source socket, and `eyewall status` calls them unknown. "
            "Remove it, or set source to exec.",
            *_RELATED,
        )
    if _changed(monitor, "concurrency"):
        yield warning(
            f"{_SECTION}.concurrency",
            f"is {monitor.concurrency}, but with source socket each pod reads one agent. Remove it.",
            *_RELATED,
        )
