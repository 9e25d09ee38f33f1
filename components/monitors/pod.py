"""The pod that both monitors run in: a stock Python image, with the code mounted from a ConfigMap."""

from collections.abc import Iterable, Sequence

from pulumi_kubernetes.core import v1 as core

from eyewall.components import pods
from eyewall.components.monitors.bundle import LAUNCHER, Bundle
from eyewall.config import ClusterConfig
from eyewall.config.workload import Workload

CODE_HASH_ANNOTATION = "eyewall.io/code-hash"
PORT_NAME = "metrics"

_CODE_DIR = "/monitor"
_USER = 1000
_POD_FIELDS = {
    "NODE_NAME": "spec.nodeName",
    "POD_NAME": "metadata.name",
    "POD_NAMESPACE": "metadata.namespace",
    "POD_UID": "metadata.uid",
}


def annotations(bundle: Bundle, port: int) -> dict[str, str]:
    return {CODE_HASH_ANNOTATION: bundle.digest[:16], **pods.scrape_annotations(port)}


def spec(
    config: ClusterConfig,
    workload: Workload,
    *,
    name: str,
    port: int,
    env: Sequence[core.EnvVarArgs],
    resources: core.ResourceRequirementsArgs,
    priority_class: str,
    tolerations: Iterable[core.TolerationArgs],
    volumes: Sequence[core.VolumeArgs] = (),
    mounts: Sequence[core.VolumeMountArgs] = (),
    ports: Sequence[core.ContainerPortArgs] = (),
    security_context: core.SecurityContextArgs | None = None,
) -> core.PodSpecArgs:
    """`name` is that of the ServiceAccount and of the ConfigMap with the code."""
    health = core.HTTPGetActionArgs(path="/healthz", port=PORT_NAME)
    container = core.ContainerArgs(
        name="monitor",
        image=config.image("python"),
        # Isolated, without site packages and writing no bytecode: only what we ship can run, on a read-only root.
        command=["python3", "-ISB", f"{_CODE_DIR}/{LAUNCHER}"],
        env=[
            *(pods.field_env(variable, path) for variable, path in _POD_FIELDS.items()),
            pods.env("PORT", str(port)),
            # Otherwise the C library keeps a heap for every thread, and memory grows with each.
            pods.env("MALLOC_ARENA_MAX", "2"),
            *env,
        ],
        ports=[pods.port(PORT_NAME, port), *ports],
        startup_probe=core.ProbeArgs(http_get=health, period_seconds=2, timeout_seconds=5, failure_threshold=90),
        liveness_probe=core.ProbeArgs(http_get=health, period_seconds=20, timeout_seconds=10, failure_threshold=3),
        resources=resources,
        security_context=security_context or pods.unprivileged(user=_USER),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[pods.mount("code", _CODE_DIR, read_only=True), *mounts],
    )
    return pods.pod_spec(
        config,
        workload,
        account=name,
        containers=[container],
        tolerations=tolerations,
        priority_class_name=priority_class,
        termination_grace_period_seconds=10,
        volumes=[pods.config_map_volume("code", name), *volumes],
    )
