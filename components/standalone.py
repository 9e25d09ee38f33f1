"""The public components for single parts. Alone they read no cluster, and have no guard and no staging."""

from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import pulumi

from eyewall.components import provider
from eyewall.components.inputs import Inputs, in_a_thread, karmada_files_from
from eyewall.components.part import Part
from eyewall.components.plan import part_of
from eyewall.components.registrar import PartComponent, Registrar
from eyewall.components.updates.steps import Steps
from eyewall.config import ClusterConfig, ConfigError
from eyewall.config.checks.monitors import require_karmada_secret
from eyewall.config.cluster_config import checked
from eyewall.config.problems import Problem, error, errors_in

if TYPE_CHECKING:
    from pulumi_kubernetes.apps import v1 as apps  # noqa: F401 - named in quotes below
    from pulumi_kubernetes.core import v1 as core  # noqa: F401

Resource = TypeVar("Resource")


def karmada_warnings(config: ClusterConfig, kubeconfig: pulumi.Input[str] | None) -> list[Problem]:
    """Raises `ConfigError` where the detector needs Karmada's kubeconfig and has none."""
    problems = list(require_karmada_secret(config, given=kubeconfig is not None))
    if errors_in(problems):
        raise ConfigError(problems)
    return problems


class _Object(Generic[Resource]):
    """A component's attribute for its only object of these kinds."""

    def __init__(self, *kinds: str) -> None:
        self._kinds = kinds

    def __get__(self, component: PartComponent | None, _owner: type) -> Resource:
        if component is None:
            return cast(Resource, self)
        return cast(Resource, next(each for ref, each in component.resources.items() if ref.kind in self._kinds))


class _Standalone(PartComponent):
    _SYSTEM: str

    def __init__(self, name: str, config: ClusterConfig, opts: pulumi.ResourceOptions | None = None) -> None:
        self._register_alone(name, config, opts)

    def _register_alone(
        self, name: str, config: ClusterConfig, opts: pulumi.ResourceOptions | None, **given: Any
    ) -> None:
        config = checked(config)
        steps = Steps(config)
        inputs = Inputs(config.endpoint, steps.facts, follows_rollouts=False, slow_value=in_a_thread, **given)
        part = part_of(self._SYSTEM, config)
        if part.carries_traffic and config.rollout.verify == "required":
            message = "is required, but a component that stands alone cannot stage an update. Use ClusterNetwork."
            raise ConfigError([error("rollout.verify", message)])
        self._register(part, Registrar(name, config, inputs, steps), opts)
        provider.warn_if_unsafe(self, steps.survey)


class _ReadsTheEndpoint(_Standalone):
    def __init__(
        self,
        name: str,
        config: ClusterConfig,
        opts: pulumi.ResourceOptions | None = None,
        *,
        endpoint_hash: pulumi.Input[str] | None = None,
    ) -> None:
        self._register_alone(name, config, opts, given_endpoint_hash=endpoint_hash)


class Cilium(_ReadsTheEndpoint):
    """Cilium's agents and operator. They read the endpoint from the `in-cluster` ConfigMap."""

    _SYSTEM = "cilium"
    agent = _Object["apps.DaemonSet"]("DaemonSet")
    operator = _Object["apps.Deployment"]("Deployment")


class Flannel(_ReadsTheEndpoint):
    """flannel on every node. It reads the endpoint from the `in-cluster` ConfigMap."""

    _SYSTEM = "flannel"
    daemon_set = _Object["apps.DaemonSet"]("DaemonSet")


class KubeProxy(_ReadsTheEndpoint):
    """kube-proxy on every node. It reads the endpoint from the `kubeconfig-in-cluster` ConfigMap."""

    _SYSTEM = "kube_proxy"
    daemon_set = _Object["apps.DaemonSet"]("DaemonSet")


class CoreDNS(_Standalone):
    """The cluster's DNS. Its pods need the pod network, and Services to reach the API server."""

    _SYSTEM = "coredns"
    deployment = _Object["apps.Deployment"]("Deployment")
    service = _Object["core.Service"]("Service")


class ServiceMapMonitor(_Standalone):
    """Finds agents and kernels whose Services have drifted. Make it depend on the Cilium that it watches."""

    _SYSTEM = "monitors.service_map"
    workload = _Object[pulumi.Resource]("Deployment", "DaemonSet")


class DnsDetector(_Standalone):
    """Resolves a Service name on every node. It reads the `in-cluster` ConfigMap, and needs a pod network.

    With `monitors.dns.karmada.enable`, `karmada_kubeconfig` is the text of a kubeconfig for Karmada's API server.
    It may run on any CNI, so it declares Cilium's policy only if you set `monitors.dns.paths.networkPolicy`.
    """

    _SYSTEM = "monitors.dns_detector"
    daemon_set = _Object["apps.DaemonSet"]("DaemonSet")

    def __init__(
        self,
        name: str,
        config: ClusterConfig,
        opts: pulumi.ResourceOptions | None = None,
        *,
        karmada_kubeconfig: pulumi.Input[str] | None = None,
        endpoint_hash: pulumi.Input[str] | None = None,
    ) -> None:
        if "network_policy" not in config.monitors.dns.paths.model_fields_set:
            config = checked(config).derive(monitors={"dns": {"paths": {"networkPolicy": False}}})
        warnings = karmada_warnings(config, karmada_kubeconfig)
        files = karmada_files_from(config, karmada_kubeconfig)
        self._register_alone(name, config, opts, given_endpoint_hash=endpoint_hash, karmada_files=files)
        for warning in warnings:
            pulumi.log.warn(str(warning), self)


class MonitorAlerts(_Standalone):
    """A PodMonitor for each monitor that runs, and one PrometheusRule."""

    _SYSTEM = "monitors.alerts"


def class_for(part: Part) -> type[PartComponent]:
    """The public class of a part's component, where it has one."""
    public = (Cilium, Flannel, KubeProxy, CoreDNS, ServiceMapMonitor, DnsDetector, MonitorAlerts)
    return next((each for each in public if each.__name__ == part.component), PartComponent)
