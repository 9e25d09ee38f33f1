"""The UI's pods: nginx with the pages, and a backend that reads flows from Relay."""

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects, pods
from eyewall.components.hubble_certificates import RELAY_SERVER_NAME
from eyewall.components.hubble_certificates.build import certificate_volume
from eyewall.components.hubble_relay.build import service_port
from eyewall.components.hubble_ui import nginx
from eyewall.config import ClusterConfig, constants
from eyewall.config.workload import Workload

# A pod of the chart's that restarts during a takeover mounts this key of our ConfigMap.
_NGINX_KEY = "nginx.conf"
_NGINX_VOLUME, _TMP_VOLUME, _TLS_VOLUME = "hubble-ui-nginx-conf", "tmp-dir", "hubble-ui-client-certs"
_TLS_DIR = "/var/lib/hubble-ui/certs"
_TLS_FILES = {"tls.crt": "client.crt", "tls.key": "client.key", "ca.crt": "hubble-relay-ca.crt"}
_USER = 1001


def config_files(config: ClusterConfig) -> dict[str, str]:
    return {_NGINX_KEY: nginx.server_block(config)}


def deployment(config: ClusterConfig) -> apps.DeploymentInitArgs:
    names, ui = config.names.hubble_ui, config.cilium.hubble.ui
    volumes = [
        pods.config_map_volume(_NGINX_VOLUME, names.config_map),
        core.VolumeArgs(name=_TMP_VOLUME, empty_dir=core.EmptyDirVolumeSourceArgs(size_limit="256Mi")),
    ]
    if config.cilium.hubble.relay.tls.enable:
        volumes.append(certificate_volume(_TLS_VOLUME, {names.secret: _TLS_FILES}))
    spec = pods.pod_spec(
        config,
        ui,
        account=names.name,
        containers=[_frontend(config), _backend(config)],
        security_context=core.PodSecurityContextArgs(fs_group=_USER, seccomp_profile=pods.default_seccomp()),
        volumes=volumes,
    )
    return pods.deployment(
        names.name,
        selector=names.selector,
        labels=names.labels,
        pod_labels=names.labels,
        annotations={constants.CONFIG_HASH_ANNOTATION: objects.digest(config_files(config))},
        spec=spec,
        replicas=ui.replicas,
    )


def _frontend(config: ClusterConfig) -> core.ContainerArgs:
    names = config.names.hubble_ui
    health = core.HTTPGetActionArgs(path=nginx.HEALTH_PATH, port=names.port)
    server_block = core.VolumeMountArgs(
        name=_NGINX_VOLUME, mount_path="/etc/nginx/conf.d/default.conf", sub_path=_NGINX_KEY, read_only=True
    )
    return core.ContainerArgs(
        name=names.frontend,
        image=config.image("hubble_ui"),
        ports=[pods.port("http", names.port)],
        liveness_probe=core.ProbeArgs(http_get=health, timeout_seconds=3),
        readiness_probe=core.ProbeArgs(http_get=health, timeout_seconds=3),
        resources=pods.resources(config.cilium.hubble.ui, cpu="10m", memory="32Mi"),
        security_context=pods.unprivileged(user=_USER),
        termination_message_policy="FallbackToLogsOnError",
        # The image's nginx writes its process id and its buffers to /tmp, and nothing elsewhere.
        volume_mounts=[server_block, pods.mount(_TMP_VOLUME, "/tmp")],
    )


def _backend(config: ClusterConfig) -> core.ContainerArgs:
    names, uses_tls = config.names.hubble_ui, config.cilium.hubble.relay.tls.enable
    variables = {
        "EVENTS_SERVER_PORT": str(names.backend_port),
        "FLOWS_API_ADDR": f"{config.names.hubble.relay}:{service_port(config)}",
    }
    if uses_tls:
        variables |= {
            "TLS_TO_RELAY_ENABLED": "true",
            "TLS_RELAY_SERVER_NAME": RELAY_SERVER_NAME,
            "TLS_RELAY_CA_CERT_FILES": f"{_TLS_DIR}/{_TLS_FILES['ca.crt']}",
            "TLS_RELAY_CLIENT_CERT_FILE": f"{_TLS_DIR}/{_TLS_FILES['tls.crt']}",
            "TLS_RELAY_CLIENT_KEY_FILE": f"{_TLS_DIR}/{_TLS_FILES['tls.key']}",
        }
    return core.ContainerArgs(
        name=names.backend,
        image=config.image("hubble_ui_backend"),
        env=[pods.env(name, value) for name, value in variables.items()],
        ports=[pods.port("grpc", names.backend_port)],
        # It answers no GET, so an open port is all that a probe can see.
        readiness_probe=core.ProbeArgs(tcp_socket=core.TCPSocketActionArgs(port=names.backend_port)),
        resources=pods.resources(
            Workload(resources=config.cilium.hubble.ui.backend.resources), cpu="10m", memory="64Mi"
        ),
        security_context=pods.unprivileged(user=_USER),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[pods.mount(_TLS_VOLUME, _TLS_DIR, read_only=True)] if uses_tls else None,
    )
