"""The parts that the workloads' pods share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta import v1 as meta
from pulumi_kubernetes.policy import v1 as policy

from eyewall.components import objects, pod_settings
from eyewall.config import ClusterConfig, constants, values
from eyewall.config.workload import Workload

_KEPT_DIR = "/first-settings"
_KEEP_SETTINGS = """\
if [ ! -s {kept}/endpoint ]; then
  mkdir -p {kept}/config
  cp -L {live}/* {kept}/config/
  echo "$KUBERNETES_SERVICE_HOST $KUBERNETES_SERVICE_PORT" >{kept}/endpoint
fi
read -r KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT <{kept}/endpoint
{prelude}exec "$@" {flag}
"""


class _UnfinishedPod(core.PodSpecArgs):
    """Carries a workload's settings from `pod_spec` to `template`, which applies them and leaves a plain spec."""

    settings: Workload


def host_access() -> core.SELinuxOptionsArgs:
    """SELinux's type for a container that works on the host's files."""
    return core.SELinuxOptionsArgs(type="spc_t", level="s0")


def tolerate(*keys: str) -> list[core.TolerationArgs]:
    return [core.TolerationArgs(key=key, operator="Exists") for key in dict.fromkeys(keys)]


def tolerate_all() -> list[core.TolerationArgs]:
    return [core.TolerationArgs(operator="Exists")]


def tolerate_bootstrap(config: ClusterConfig) -> list[core.TolerationArgs]:
    return tolerate(*constants.BOOTSTRAP_TAINTS, *config.daemonset_tolerations)


def pod_spec(
    config: ClusterConfig,
    workload: Workload,
    *,
    account: str | None,
    containers: Sequence[core.ContainerArgs],
    tolerations: Iterable[core.TolerationArgs] = (),
    security_context: core.PodSecurityContextArgs | None = None,
    **fields: Any,
) -> core.PodSpecArgs:
    """A pod with the user's placement and pull secrets, for `daemon_set` or `deployment`, which add the other settings.

    `fields` are further arguments of `PodSpecArgs`.
    """
    added = [
        core.TolerationArgs(
            key=item.key,
            operator=item.operator or ("Equal" if item.value else "Exists"),
            value=item.value,
            effect=item.effect,
            toleration_seconds=item.toleration_seconds,
        )
        for item in workload.tolerations
    ]
    spec = _UnfinishedPod(
        containers=containers,
        service_account_name=account,
        automount_service_account_token=account is not None,
        enable_service_links=False,
        node_selector={"kubernetes.io/os": "linux", **workload.node_selector},
        tolerations=[*tolerations, *added] or None,
        image_pull_secrets=[core.LocalObjectReferenceArgs(name=name) for name in config.image_pull_secrets] or None,
        security_context=security_context or core.PodSecurityContextArgs(seccomp_profile=default_seccomp()),
        **fields,
    )
    spec.settings = workload
    return spec


def default_seccomp() -> core.SeccompProfileArgs:
    return core.SeccompProfileArgs(type="RuntimeDefault")


def unprivileged(*capabilities: str, user: int | None = None) -> core.SecurityContextArgs:
    """A container with a read-only root and no capabilities but the given ones."""
    return core.SecurityContextArgs(
        allow_privilege_escalation=False,
        capabilities=core.CapabilitiesArgs(add=list(capabilities) or None, drop=["ALL"]),
        read_only_root_filesystem=True,
        run_as_non_root=True if user else None,
        run_as_user=user,
        run_as_group=user,
    )


def resources(
    workload: Workload, *, cpu: str, memory: str, memory_limit: str | None = None
) -> core.ResourceRequirementsArgs:
    """The user's amounts over the given defaults. A default gives way where it would contradict one of them."""
    requests = workload.resources.requests.model_dump(exclude_none=True)
    limits = workload.resources.limits.model_dump(exclude_none=True)
    for name, default in (("cpu", cpu), ("memory", memory)):
        requests.setdefault(name, min(default, limits.get(name, default), key=values.amount_of))
    if memory_limit:
        limits.setdefault("memory", max(memory_limit, requests["memory"], key=values.amount_of))
    return core.ResourceRequirementsArgs(requests=requests, limits=limits or None)


def init_resources() -> core.ResourceRequirementsArgs:
    return core.ResourceRequirementsArgs(requests={"cpu": "10m", "memory": "16Mi"})


def env(name: str, value: pulumi.Input[str]) -> core.EnvVarArgs:
    return core.EnvVarArgs(name=name, value=value)


def field_env(name: str, path: str) -> core.EnvVarArgs:
    source = core.ObjectFieldSelectorArgs(api_version="v1", field_path=path)
    return core.EnvVarArgs(name=name, value_from=core.EnvVarSourceArgs(field_ref=source))


def config_map_env(name: str, config_map: str, key: str, *, optional: bool | None = None) -> core.EnvVarArgs:
    source = core.ConfigMapKeySelectorArgs(name=config_map, key=key, optional=optional)
    return core.EnvVarArgs(name=name, value_from=core.EnvVarSourceArgs(config_map_key_ref=source))


def apiserver_env(config: ClusterConfig) -> list[core.EnvVarArgs]:
    """Point a client at the API server itself, not at its Service. Only for host-network pods: it may be loopback."""
    return [
        config_map_env(
            "KUBERNETES_SERVICE_HOST", config.names.endpoint.address_config_map, constants.IN_CLUSTER_HOST_KEY
        ),
        config_map_env(
            "KUBERNETES_SERVICE_PORT", config.names.endpoint.address_config_map, constants.IN_CLUSTER_PORT_KEY
        ),
    ]


class FirstSettings(NamedTuple):
    """Keeps a container on the files and the endpoint that it first started with, for as long as its pod lasts.

    A ConfigMap changes for all nodes at once. Without this, a restart would take new settings to a node that the
    rollout has not reached.
    """

    config_dir: str
    flag: str
    """The argument that points the program at the copy, with {} for its folder."""

    def command(self, *program: str, prelude: str = "") -> list[str]:
        """`prelude` is shell text that runs just before the program, and may add to its arguments."""
        flag = self.flag.format(f"{_KEPT_DIR}/config")
        script = _KEEP_SETTINGS.format(live=self.config_dir, kept=_KEPT_DIR, prelude=prelude, flag=flag)
        return ["sh", "-ec", script, "sh", *program]

    def volume(self) -> core.VolumeArgs:
        return core.VolumeArgs(name="first-settings", empty_dir=core.EmptyDirVolumeSourceArgs())

    def mount(self) -> core.VolumeMountArgs:
        return mount("first-settings", _KEPT_DIR)


def port(name: str, number: int, protocol: str = "TCP") -> core.ContainerPortArgs:
    return core.ContainerPortArgs(name=name, container_port=number, protocol=protocol)


def mount(
    name: str, path: str, *, read_only: bool | None = None, propagation: str | None = None
) -> core.VolumeMountArgs:
    return core.VolumeMountArgs(name=name, mount_path=path, read_only=read_only, mount_propagation=propagation)


def host_volume(name: str, path: str, kind: str | None = None) -> core.VolumeArgs:
    return core.VolumeArgs(name=name, host_path=core.HostPathVolumeSourceArgs(path=path, type=kind))


def config_map_volume(name: str, config_map: str) -> core.VolumeArgs:
    return core.VolumeArgs(name=name, config_map=core.ConfigMapVolumeSourceArgs(name=config_map))


def xtables_lock() -> tuple[core.VolumeArgs, core.VolumeMountArgs]:
    """The lock that keeps two programs from writing iptables at once."""
    path = "/run/xtables.lock"
    return host_volume("xtables-lock", path, "FileOrCreate"), mount("xtables-lock", path)


def scrape_annotations(metrics_port: int) -> dict[str, str]:
    return {"prometheus.io/scrape": "true", "prometheus.io/port": str(metrics_port)}


def template(
    labels: Mapping[str, str],
    annotations: Mapping[str, pulumi.Input[str]],
    spec: core.PodSpecArgs,
    selector: Mapping[str, str] | None = None,
) -> core.PodTemplateSpecArgs:
    settings = _settings_of(spec)
    plain = core.PodSpecArgs(**{name: value for name, value in vars(spec).items() if name != "settings"})
    metadata = meta.ObjectMetaArgs(
        labels={**settings.pod_labels, **labels}, annotations={**annotations, **settings.pod_annotations}
    )
    return core.PodTemplateSpecArgs(metadata=metadata, spec=pod_settings.applied(plain, settings, selector or labels))


def _settings_of(spec: core.PodSpecArgs) -> Workload:
    if not isinstance(spec, _UnfinishedPod):
        raise TypeError("A workload's pod must come from `pod_spec`, or it would ignore the user's settings.")
    return spec.settings


def daemon_set(
    config: ClusterConfig,
    name: str,
    *,
    selector: Mapping[str, str],
    annotations: Mapping[str, pulumi.Input[str]],
    spec: core.PodSpecArgs,
    labels: Mapping[str, str] | None = None,
    pod_labels: Mapping[str, str] | None = None,
    min_ready_seconds: int | None = None,
) -> apps.DaemonSetInitArgs:
    pace = apps.RollingUpdateDaemonSetArgs(max_unavailable=config.rollout.max_unavailable)
    return apps.DaemonSetInitArgs(
        metadata=objects.metadata(name, labels or selector, _settings_of(spec).annotations or None),
        spec=apps.DaemonSetSpecArgs(
            selector=meta.LabelSelectorArgs(match_labels=selector),
            min_ready_seconds=min_ready_seconds,
            update_strategy=apps.DaemonSetUpdateStrategyArgs(type="RollingUpdate", rolling_update=pace),
            template=template(pod_labels or selector, annotations, spec, selector),
        ),
    )


def deployment(
    name: str,
    *,
    selector: Mapping[str, str],
    annotations: Mapping[str, pulumi.Input[str]],
    spec: core.PodSpecArgs,
    replicas: int | None,
    labels: Mapping[str, str] | None = None,
    pod_labels: Mapping[str, str] | None = None,
    surge: bool = True,
) -> apps.DeploymentInitArgs:
    """A Deployment that starts a new pod before it stops an old one, or after, without `surge`."""
    pace = apps.RollingUpdateDeploymentArgs(max_surge=int(surge), max_unavailable=int(not surge))
    return apps.DeploymentInitArgs(
        metadata=objects.metadata(name, labels or selector, _settings_of(spec).annotations or None),
        spec=apps.DeploymentSpecArgs(
            replicas=replicas,
            selector=meta.LabelSelectorArgs(match_labels=selector),
            strategy=apps.DeploymentStrategyArgs(type="RollingUpdate", rolling_update=pace),
            template=template(pod_labels or selector, annotations, spec, selector),
        ),
    )


def disruption_budget(
    name: str, *, labels: Mapping[str, str], selector: Mapping[str, str]
) -> policy.PodDisruptionBudgetInitArgs:
    """One pod at a time, rather than a minimum, so that a single replica does not block a drain."""
    return policy.PodDisruptionBudgetInitArgs(
        metadata=objects.metadata(name, labels),
        spec=policy.PodDisruptionBudgetSpecArgs(
            max_unavailable=1,
            selector=meta.LabelSelectorArgs(match_labels=selector),
            unhealthy_pod_eviction_policy="AlwaysAllow",
        ),
    )
