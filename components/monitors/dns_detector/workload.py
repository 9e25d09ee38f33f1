"""The detector's code, settings and DaemonSet."""

import json
from typing import Any

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core

from eyewall.components import pods
from eyewall.components.monitors import bundle, pod
from eyewall.config import ClusterConfig, constants
from eyewall.config.names import selector_of
from eyewall.config.pods import selection
from eyewall.config.workload import Workload

_MEMORY_DIR = "/var/lib/detector"
_KARMADA_DIR = "/etc/karmada"
_USUAL_SERVICE = "kube-dns"

# The part of dnspython that a resolver loads. It reads a record of any other type as plain bytes.
_DNSPYTHON = """
    __init__ _asyncbackend _ddr _features _file_util _immutable_ctx _render_util _text_util _tls_util asyncbackend
    asyncquery edns entropy enum exception flags immutable inet ipv4 ipv6 message name nameserver node opcode query
    quic/__init__ rcode rdata rdataclass rdataset rdatatype renderer resolver reversename rrset serial set style
    tokenizer transaction tsig ttl update version wire wirebase xfr
    rdtypes/__init__ rdtypes/nsbase rdtypes/svcbbase rdtypes/util rdtypes/IN/__init__ rdtypes/IN/A rdtypes/IN/AAAA
    rdtypes/ANY/__init__ rdtypes/ANY/CNAME rdtypes/ANY/OPT rdtypes/ANY/PTR rdtypes/ANY/SOA rdtypes/ANY/TSIG
"""


def code() -> bundle.Bundle:
    library = (f"dns/{module}.py" for module in _DNSPYTHON.split())
    own = (f"eyewall/monitors/{files}" for files in ("dns/*.py", "paths/*.py", "echo.py"))
    return bundle.build("eyewall.monitors.dns.main", (*own, *library))


def service_names(config: ClusterConfig) -> list[str]:
    """Whoever else runs the cluster's DNS usually calls its Service kube-dns."""
    name = config.coredns.service_name
    return [name, _USUAL_SERVICE] if not config.coredns.declared and name == config.names.coredns.name else [name]


def settings(config: ClusterConfig) -> dict[str, Any]:
    """The fields of the program's `Settings`."""
    dns, coredns, apiserver = config.monitors.dns, config.coredns, config.apiserver
    names = config.names.dns_detector
    # The detector speaks no TLS, and must not ask in the clear a server that CoreDNS asks in private.
    upstreams = () if coredns.forward.tls_server_name else coredns.upstreams or ()
    fallbacks = upstreams if dns.fallback_resolvers is None else dns.fallback_resolvers
    control_plane = (apiserver.endpoint_at(server, "apiserver.controlPlane") for server in apiserver.control_plane)
    return {
        "period_seconds": dns.period_seconds,
        "timeout_seconds": dns.timeout_seconds,
        "success_threshold_seconds": dns.success_threshold_seconds,
        "failure_threshold_seconds": dns.failure_threshold_seconds,
        "stale_threshold_seconds": dns.stale_threshold_seconds,
        "condition_type": dns.condition_type,
        "cluster_domain": config.cluster_domain_suffix,
        "record_type": "A" if config.service_cidr[0].version == 4 else "AAAA",
        "service_names": service_names(config),
        "outside_name": dns.outside_name,
        "fallback_resolvers": [(str(resolver.address), resolver.port) for resolver in fallbacks],
        "control_plane": [(endpoint.host, endpoint.port) for endpoint in control_plane],
        "node_selector": _its_nodes(dns),
        "lease": names.lease,
        "verdict_annotation": constants.DNS_VERDICT_ANNOTATION,
        "karmada_cluster": (dns.karmada.cluster_name or config.cluster_name) if dns.karmada.enable else None,
        "path_port": names.path_port if dns.paths.enable else None,
        "heartbeat_prefix": names.heartbeat_prefix,
        "roster_prefix": names.roster_prefix,
        "lease_label": constants.DNS_LEASE_LABEL,
        "heartbeat_annotation": constants.DNS_HEARTBEAT_ANNOTATION,
    }


def _its_nodes(detector: Workload) -> str:
    """As one label selector. The checks allow no affinity that this cannot say."""
    labels = {"kubernetes.io/os": "linux", **detector.node_selector}
    (term,) = selection.node_terms(detector.node_choice["affinity"]) or [{}]
    requirements = map(selection.as_text, term.get("matchExpressions", ()))
    return ",".join([selector_of(dict(sorted(labels.items()))), *requirements])


def daemon_set(config: ClusterConfig, endpoint_hash: pulumi.Input[str]) -> apps.DaemonSetInitArgs:
    dns = config.monitors.dns
    env = [
        pods.env(constants.DNS_DETECTOR_SETTINGS_VARIABLE, json.dumps(settings(config))),
        pods.field_env("POD_IPS", "status.podIPs"),
        # One more way to the API server, beside its Service. The detector drops it if it is a loopback address.
        pods.config_map_env("APISERVER_HOST", config.names.endpoint.address_config_map, constants.IN_CLUSTER_HOST_KEY),
        pods.config_map_env("APISERVER_PORT", config.names.endpoint.address_config_map, constants.IN_CLUSTER_PORT_KEY),
        pods.env("MEMORY_DIR", _MEMORY_DIR),
    ]
    # Holds the API servers' addresses, for a container that restarts while Services are down.
    volumes = [
        core.VolumeArgs(name="memory", empty_dir=core.EmptyDirVolumeSourceArgs(medium="Memory", size_limit="1Mi"))
    ]
    mounts = [pods.mount("memory", _MEMORY_DIR)]
    if dns.karmada.enable:
        secret = core.SecretVolumeSourceArgs(secret_name=config.names.dns_detector.karmada_secret)
        env.append(pods.env("KARMADA_DIR", _KARMADA_DIR))
        volumes.append(core.VolumeArgs(name="karmada", secret=secret))
        mounts.append(pods.mount("karmada", _KARMADA_DIR, read_only=True))
    spec = pod.spec(
        config,
        dns,
        name=config.names.dns_detector.name,
        port=config.names.dns_detector.port,
        env=env,
        resources=pods.resources(dns, cpu="10m", memory="48Mi", memory_limit="96Mi"),
        # One Ready node without a detector leaves the whole cluster's verdict unknown, so it must fit on each.
        priority_class="system-node-critical",
        tolerations=pods.tolerate_all(),
        volumes=volumes,
        mounts=mounts,
        ports=[pods.port("paths", config.names.dns_detector.path_port, "UDP")] if dns.paths.enable else [],
    )
    annotations = {
        **pod.annotations(code(), config.names.dns_detector.port),
        constants.ENDPOINT_HASH_ANNOTATION: endpoint_hash,
    }
    return pods.daemon_set(
        config,
        config.names.dns_detector.name,
        selector=config.names.dns_detector.selector,
        annotations=annotations,
        spec=spec,
    )
