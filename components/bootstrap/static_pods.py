"""The API server, controller manager and scheduler, as pods that a kubelet starts from files."""

from collections.abc import Mapping, Sequence

from pulumi_kubernetes.core import v1 as core

from eyewall.changes.snapshot import joined
from eyewall.components import objects, pods
from eyewall.components.bootstrap import certificates
from eyewall.config import ClusterConfig, addresses, constants

PKI = "/etc/kubernetes/pki"
Flags = list[tuple[str, object]]


def static_pods(config: ClusterConfig, port: int, pki: Mapping[str, str]) -> dict[str, core.PodInitArgs]:
    """The pods by name. `pki` maps the name of each file in /etc/kubernetes/pki to its content."""
    whole_pki = _host_path("pki", PKI, "Directory")
    apiserver = core.ContainerArgs(
        name="kube-apiserver",
        image=config.image("kube_apiserver"),
        env=[pods.field_env("POD_IP", "status.podIP")],
        resources=core.ResourceRequirementsArgs(requests={"cpu": "150m", "memory": "512Mi"}),
        # The official binary carries this capability as a file attribute, and cannot even be executed without it.
        security_context=pods.unprivileged("NET_BIND_SERVICE"),
        # It has no probe: its health paths need credentials, since anonymous requests are off.
    )
    controller_manager = core.ContainerArgs(
        name="kube-controller-manager",
        image=config.image("kube_controller_manager"),
        liveness_probe=_liveness("/healthz", constants.CONTROLLER_MANAGER_PORT),
        resources=core.ResourceRequirementsArgs(requests={"cpu": "150m", "memory": "128Mi"}),
        security_context=pods.unprivileged(),
    )
    # The folder that the kubelet reads, at the path that the controller manager expects without a flag.
    volume_plugins = (
        pods.host_volume("flex", "/var/lib/kubelet/volumeplugins", "DirectoryOrCreate"),
        pods.mount("flex", "/usr/libexec/kubernetes/kubelet-plugins/volume/exec", read_only=True),
    )
    scheduler = core.ContainerArgs(
        name="kube-scheduler",
        image=config.image("kube_scheduler"),
        liveness_probe=_liveness(
            "/livez" if config.kubernetes_version >= (1, 31) else "/healthz", constants.SCHEDULER_PORT
        ),
        resources=core.ResourceRequirementsArgs(requests={"cpu": "100m", "memory": "64Mi"}),
        security_context=pods.unprivileged(),
    )
    # The scheduler has no use for the CA's key, so it sees only its own file.
    own_kubeconfig = _host_path("pki", f"{PKI}/scheduler.conf", "File")
    plans = [
        (apiserver, _apiserver_flags(config, port), [whole_pki]),
        (controller_manager, _controller_manager_flags(config), [whole_pki, volume_plugins]),
        (scheduler, _client_flags("scheduler.conf"), [own_kubeconfig]),
    ]
    return {str(container.name): _pod(container, flags, paths, pki) for container, flags, paths in plans}


def _apiserver_flags(config: ClusterConfig, port: int) -> Flags:
    etcd = (
        f"https://{addresses.join_host_port(server.host, server.port or constants.ETCD_PORT)}"
        for server in config.bootstrap.etcd_servers
    )
    issuers = config.bootstrap.service_account_issuer or (f"https://{certificates.service_name(config)}",)
    return [
        ("advertise-address", "$(POD_IP)"),
        ("allow-privileged", "true"),
        ("anonymous-auth", "false"),
        ("authorization-mode", "Node,RBAC"),
        ("client-ca-file", f"{PKI}/ca.crt"),
        ("enable-admission-plugins", "NodeRestriction"),
        ("enable-bootstrap-token-auth", "true"),
        ("etcd-cafile", f"{PKI}/etcd-client-ca.crt"),
        ("etcd-certfile", f"{PKI}/etcd-client.crt"),
        ("etcd-keyfile", f"{PKI}/etcd-client.key"),
        ("etcd-servers", ",".join(etcd)),
        ("kubelet-client-certificate", f"{PKI}/apiserver-kubelet-client.crt"),
        ("kubelet-client-key", f"{PKI}/apiserver-kubelet-client.key"),
        ("kubelet-preferred-address-types", "InternalIP,ExternalIP,Hostname"),
        ("proxy-client-cert-file", f"{PKI}/aggregation-client.crt"),
        ("proxy-client-key-file", f"{PKI}/aggregation-client.key"),
        ("requestheader-allowed-names", certificates.AGGREGATION_CLIENT),
        ("requestheader-client-ca-file", f"{PKI}/aggregation-ca.crt"),
        ("requestheader-extra-headers-prefix", "X-Remote-Extra-"),
        ("requestheader-group-headers", "X-Remote-Group"),
        ("requestheader-username-headers", "X-Remote-User"),
        ("secure-port", port),
        *(("service-account-issuer", issuer) for issuer in issuers),
        # Otherwise discovery names the node's address, which the certificate may not cover.
        ("service-account-jwks-uri", f"{issuers[0].removesuffix('/')}/openid/v1/jwks"),
        ("service-account-key-file", f"{PKI}/service-account.pub"),
        ("service-account-signing-key-file", f"{PKI}/service-account.key"),
        ("service-cluster-ip-range", joined(config.service_cidr)),
        ("tls-cert-file", f"{PKI}/apiserver.crt"),
        ("tls-private-key-file", f"{PKI}/apiserver.key"),
    ]


def _controller_manager_flags(config: ClusterConfig) -> Flags:
    # The controller manager takes one range of each IP family. Further ones are for Cilium's own allocator.
    pod_ranges = [addresses.of_family(config.pod_cidr, family)[0] for family in config.families]
    return [
        *_client_flags("controller-manager.conf"),
        ("allocate-node-cidrs", "true"),
        ("client-ca-file", f"{PKI}/ca.crt"),
        ("cluster-cidr", joined(pod_ranges)),
        ("cluster-signing-cert-file", f"{PKI}/ca.crt"),
        ("cluster-signing-duration", "72h"),
        ("cluster-signing-key-file", f"{PKI}/ca.key"),
        ("configure-cloud-routes", "false"),
        ("controllers", "*,tokencleaner"),
        *((f"node-cidr-mask-size-ipv{family}", config.node_mask_size(family)) for family in config.families),
        ("root-ca-file", f"{PKI}/ca.crt"),
        ("service-account-private-key-file", f"{PKI}/service-account.key"),
        ("service-cluster-ip-range", joined(config.service_cidr)),
        ("use-service-account-credentials", "true"),
    ]


def _client_flags(kubeconfig: str) -> Flags:
    # With the first two, the API server vouches for the bearer token of whoever asks for metrics.
    flags = ("authentication-kubeconfig", "authorization-kubeconfig", "kubeconfig")
    return [*((flag, f"{PKI}/{kubeconfig}") for flag in flags), ("leader-elect", "true")]


def _pod(
    container: core.ContainerArgs,
    flags: Flags,
    paths: Sequence[tuple[core.VolumeArgs, core.VolumeMountArgs]],
    pki: Mapping[str, str],
) -> core.PodInitArgs:
    name = str(container.name)
    # Linux distributions keep their trusted CAs in one of these two folders, and link to it from the other.
    roots = [_host_path("etc-ssl", "/etc/ssl/certs"), _host_path("etc-pki", "/etc/pki")]
    container.command = [name, *(f"--{flag}={value}" for flag, value in flags)]
    container.volume_mounts = [mount for _, mount in (*paths, *roots)]
    values = {value for _, value in flags}
    reads = {file: content for file, content in pki.items() if f"{PKI}/{file}" in values}
    # A kubelet restarts a static pod only when its file changes. The prefix keeps YAML from reading a number.
    annotations = {constants.CONFIG_HASH_ANNOTATION: f"pki-{objects.digest(reads)}"}
    spec = core.PodSpecArgs(
        containers=[container],
        # The control plane runs before there is a pod network.
        host_network=True,
        priority_class_name="system-node-critical",
        # The kubelet stops pods in the order of this number, and cannot look it up from a static pod's class.
        priority=2_000_001_000,
        # Root, with no capabilities, so that the keys on the host can be readable by root alone.
        security_context=core.PodSecurityContextArgs(run_as_user=0, seccomp_profile=pods.default_seccomp()),
        volumes=[volume for volume, _ in (*paths, *roots)],
    )
    labels = {"k8s-app": name, "tier": "control-plane"}
    return core.PodInitArgs(metadata=objects.metadata(name, labels, annotations), spec=spec)


def _host_path(name: str, path: str, kind: str = "DirectoryOrCreate") -> tuple[core.VolumeArgs, core.VolumeMountArgs]:
    return pods.host_volume(name, path, kind), pods.mount(name, path, read_only=True)


def _liveness(path: str, port: int) -> core.ProbeArgs:
    request = core.HTTPGetActionArgs(scheme="HTTPS", host="127.0.0.1", port=port, path=path)
    return core.ProbeArgs(http_get=request, initial_delay_seconds=25, timeout_seconds=15, failure_threshold=8)
