"""The control plane must be able to start from the generated files, before any network exists."""

from collections.abc import Iterator

from eyewall.config import addresses, constants, versions
from eyewall.config.apiserver import Endpoint
from eyewall.config.base import camel
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning

_TAKEN_PORTS = {
    constants.ETCD_PORT: "etcd",
    constants.ETCD_PEER_PORT: "etcd",
    constants.KUBELET_PORT: "the kubelet",
    constants.NODE_HEALTH_PORT: "the node's health check",
    constants.CONTROLLER_MANAGER_PORT: "the controller manager",
    constants.SCHEDULER_PORT: "the scheduler",
}


def check(config: ClusterSettings) -> Iterator[Problem]:
    if config.bootstrap.enable:
        for topic in (_platform, _etcd, _certificates, _endpoint, _ranges):
            for problem in topic(config):
                yield problem._replace(related=(*problem.related, "bootstrap.enable"))


def _platform(config: ClusterSettings) -> Iterator[Problem]:
    if config.distribution != "typhoon":
        yield error(
            "bootstrap.enable",
            f"is true, but {config.distribution} starts a control plane of its own, with other keys. "
            "Turn it off, or leave distribution out.",
            "distribution",
        )
    if config.kubernetes_version[:2] > versions.DEFAULT_KUBERNETES[:2]:
        yield warning(
            "kubernetesVersion",
            f"{config.kubernetes_version} is newer than {versions.DEFAULT_KUBERNETES.series}, the last release whose "
            "flags are known here. A static pod with a removed flag does not start: try one controller first.",
        )
    for name in ("kube_apiserver", "kube_controller_manager", "kube_scheduler"):
        image: str | None = getattr(config.images, name)
        tagged = versions.version_in_tag(image) if image else None
        if tagged and tagged.series != config.kubernetes_version.series:
            yield error(
                f"images.{camel(name)}",
                f"{image} is Kubernetes {tagged.series}, and its static pod is made for kubernetesVersion "
                f"{config.kubernetes_version}. It may not start or work with the others. Change both together.",
                "kubernetesVersion",
            )


def _etcd(config: ClusterSettings) -> Iterator[Problem]:
    setting = "bootstrap.etcdServers"
    if not config.bootstrap.etcd_servers:
        yield error(setting, "is empty, and the API server does not start without etcd. List its members.")
    for server in config.bootstrap.etcd_servers:
        address = addresses.as_address(server.host)
        if address and (address.is_unspecified or address.is_multicast):
            yield error(setting, f"{server.host} is not an address that the API server can dial. Use a member's own.")
        inside = address and any(address in network for network in (*config.routed_pod_cidr, *config.service_cidr))
        if inside or server.host.endswith((".svc", f".svc.{config.cluster_domain_suffix}")):
            yield error(
                setting,
                f"{server.host} is inside the cluster, which cannot start before etcd answers. "
                "Use the member's own machine, or move the range that holds it.",
                "podCidr",
                "serviceCidr",
                "clusterDomainSuffix",
            )


def _certificates(config: ClusterSettings) -> Iterator[Problem]:
    bootstrap = config.bootstrap
    if bootstrap.renew_before_days >= bootstrap.certificate_days:
        yield error(
            "bootstrap.renewBeforeDays",
            f"{bootstrap.renew_before_days} is not below certificateDays ({bootstrap.certificate_days}), so every "
            "update would renew every certificate. Lower it; a third of the lifetime is usual.",
            "bootstrap.certificateDays",
        )
    if len(set(bootstrap.service_account_issuer)) < len(bootstrap.service_account_issuer):
        yield error(
            "bootstrap.serviceAccountIssuer", "lists an issuer twice, which stops the API server. Name each once."
        )


def _endpoint(config: ClusterSettings) -> Iterator[Problem]:
    if config.apiserver.config_maps == "existing":
        harm = "is existing, but these assets do not create the two ConfigMaps, so on a new cluster no pod would start"
        if config.endpoint:
            yield warning("apiserver.configMaps", f"{harm}. Leave it out unless the cluster already has them.")
        else:
            yield error(
                "apiserver",
                "names no endpoint, and the kubeconfigs and the API server's certificate need one. "
                "Set apiserver.host to the one in the ConfigMap in-cluster.",
            )
    if config.endpoint:
        yield from _ports(config, config.endpoint)
        if config.bootstrap.admin_endpoint(config.apiserver, config.endpoint).is_loopback:
            yield warning(
                config.endpoint.source,
                f"makes the admin's kubeconfig point to {config.endpoint.url}, which works only on a node. "
                "List the controllers in apiserver.controlPlane too.",
                "apiserver",
            )


def _ports(config: ClusterSettings, endpoint: Endpoint) -> Iterator[Problem]:
    port = config.bootstrap.listen_port(endpoint)
    related = ("apiserver", "bootstrap.securePort")
    if port in _TAKEN_PORTS:
        yield error(
            "bootstrap.securePort",
            f"the API server would listen on {port}, which belongs to {_TAKEN_PORTS[port]}. Set another port.",
            *related,
        )
    if port != endpoint.port and endpoint.host in {server.host for server in config.apiserver.control_plane}:
        yield error(
            "bootstrap.securePort",
            f"the API server would listen on {port}, while clients dial the controller {endpoint.host} on "
            f"{endpoint.port}. Give both the same port.",
            *related,
        )


def _ranges(config: ClusterSettings) -> Iterator[Problem]:
    if config.service_cidr and config.node_cidrs:
        first = config.service_cidr[0]
        if not addresses.of_family(config.node_cidrs, first.version):
            yield error(
                "serviceCidr",
                f"starts with {first}, but nodeCidrs has no IPv{first.version} range, and the API server's own "
                "address must be of that family. Put the nodes' family first, or complete nodeCidrs.",
                "nodeCidrs",
            )
    # With a CNI of ours, the range checks already cover this.
    for family in config.families if config.networking == "none" else ():
        network, mask = addresses.of_family(config.pod_cidr, family)[0], config.node_mask_size(family)
        if network.prefixlen > mask:
            yield error(
                "podCidr",
                f"{network} is smaller than one node's /{mask}, which stops the controller manager. Enlarge it.",
                "networking",
            )
