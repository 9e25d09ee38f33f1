"""Envoy's bootstrap: the little that it must know before its agent tells it the rest."""

from typing import Any

from eyewall.config import ClusterConfig, constants
from eyewall.config.envoy_options import EnvoyOptions

Json = dict[str, Any]

SOCKETS_DIR = f"{constants.CILIUM_RUN_DIR}/envoy/sockets"
_ADMIN_SOCKET = f"{SOCKETS_DIR}/admin.sock"
# The agent names these clusters in the resources that it sends.
_AGENT, _ADMIN = "xds-grpc-cilium", "/envoy-admin"
_POLICY_CLUSTERS = ("ingress-cluster", "egress-cluster-tls", "egress-cluster", "ingress-cluster-tls")
_HTTP_OPTIONS = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions"
_LOOPBACK, _ANY = {4: "127.0.0.1", 6: "::1"}, {4: "0.0.0.0", 6: "::"}
_INTERNAL = {4: (("10.0.0.0", 8), ("172.16.0.0", 12), ("192.168.0.0", 16), ("127.0.0.1", 32)), 6: (("::1", 128),)}


def bootstrap(config: ClusterConfig, options: EnvoyOptions) -> Json:
    most_connections = _extension(
        "envoy.resource_monitors.global_downstream_max_connections",
        "envoy.extensions.resource_monitors.downstream_connections.v3.DownstreamConnectionsConfig",
        maxActiveDownstreamConnections=str(options.downstream_connections),
    )
    return {
        # The agent reads the node's address out of this id, and takes loopback for its own Envoy.
        "node": {"id": "host~127.0.0.1~no-id~localdomain", "cluster": "ingress-cluster"},
        "admin": {"address": {"pipe": {"path": _ADMIN_SOCKET, "mode": 0o660}}},
        "applicationLogConfig": {"logFormat": _log_format(config)},
        "bootstrapExtensions": [
            _extension(
                "envoy.bootstrap.internal_listener", "envoy.extensions.bootstrap.internal_listener.v3.InternalListener"
            )
        ],
        "overloadManager": {"resourceMonitors": [most_connections]},
        "staticResources": {"listeners": _listeners(config, options), "clusters": _clusters(options)},
        "dynamicResources": _from_the_agent(options),
    }


def _log_format(config: ClusterConfig) -> Json:
    envoy = config.cilium.envoy
    fields = dict(sorted(envoy.log_format_json.items()))
    return {"jsonFormat": fields} if fields else {"textFormat": envoy.log_format}


def _typed(kind: str, **fields: object) -> Json:
    return {"@type": f"type.googleapis.com/{kind}", **fields}


def _extension(name: str, kind: str, **fields: object) -> Json:
    return {"name": name, "typedConfig": _typed(kind, **fields)}


def _listeners(config: ClusterConfig, options: EnvoyOptions) -> list[Json]:
    """Each passes one path on to the admin socket. Only metrics are open to other hosts."""
    names, families = config.names, sorted(config.families)
    internal = [{"addressPrefix": prefix, "prefixLen": bits} for each in families for prefix, bits in _INTERNAL[each]]

    def listener(name: str, route: str, hosts: dict[int, str], port: int, path: str, admin_path: str) -> Json:
        first, *others = ({"socketAddress": {"address": hosts[each], "portValue": port}} for each in families)
        rule = {"name": route, "match": {"prefix": path}, "route": {"cluster": _ADMIN, "prefixRewrite": admin_path}}
        http = _extension(
            "envoy.filters.network.http_connection_manager",
            "envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager",
            statPrefix=name,
            routeConfig={"virtualHosts": [{"name": route, "domains": ["*"], "routes": [rule]}]},
            httpFilters=[_extension("envoy.filters.http.router", "envoy.extensions.filters.http.router.v3.Router")],
            internalAddressConfig={"cidrRanges": internal},
            streamIdleTimeout=f"{options.stream_idle_seconds if options.minor >= 18 else 0}s",
        )
        more = {"additionalAddresses": [{"address": each} for each in others]} if others else {}
        return {"name": name, "address": first, **more, "filterChains": [{"filters": [http]}]}

    served = config.cilium.envoy.metrics
    metrics = listener(
        "envoy-prometheus-metrics-listener",
        "prometheus_metrics_route",
        _ANY,
        served.port,
        "/metrics",
        "/stats/prometheus",
    )
    admin = listener("envoy-admin-listener", "admin_route", _LOOPBACK, options.admin_port, "/", "/")
    health = listener("envoy-health-listener", "health", _LOOPBACK, names.envoy.health_port, "/healthz", "/ready")
    return [*([metrics] if served.enable else []), *([admin] if options.admin_port else []), health]


def _clusters(options: EnvoyOptions) -> list[Json]:
    limits = {"maxRetries": options.retries}
    if options.minor >= 19:
        limits |= {"maxConnections": options.upstream_connections, "maxRequests": options.upstream_requests}
    limited = {"circuitBreakers": {"thresholds": [limits]}} if options.minor >= 17 else {}
    grpc = _http_options(explicitHttpConfig={"http2ProtocolOptions": {}})
    return [
        *(_policy_cluster(name, options) | limited for name in _POLICY_CLUSTERS),
        _socket_cluster(_AGENT, f"{SOCKETS_DIR}/xds.sock", options) | grpc | (limited if options.minor >= 20 else {}),
        _socket_cluster(_ADMIN, _ADMIN_SOCKET, options),
    ]


def _http_options(**fields: object) -> Json:
    return {"typedExtensionProtocolOptions": {_HTTP_OPTIONS: _typed(_HTTP_OPTIONS, **fields)}}


def _policy_cluster(name: str, options: EnvoyOptions) -> Json:
    """Takes a request that a policy has allowed to wherever it was going."""
    http: Json = {
        "commonHttpProtocolOptions": {
            "idleTimeout": f"{options.idle_seconds}s",
            "maxConnectionDuration": f"{options.connection_seconds}s",
            "maxRequestsPerConnection": options.requests_per_connection,
        },
        "useDownstreamProtocolConfig": {},
    }
    cluster: Json = {
        "name": name,
        "type": "ORIGINAL_DST",
        "lbPolicy": "CLUSTER_PROVIDED",
        "connectTimeout": f"{options.connect_seconds}s",
        # An address must outlast an attempt to connect to it.
        "cleanupInterval": f"{options.connect_seconds}.500s",
    }
    if name.endswith("-tls"):
        http["upstreamHttpProtocolOptions"] = {}
        cluster["transportSocket"] = _extension("cilium.tls_wrapper", "cilium.UpstreamTlsWrapperContext")
    return cluster | _http_options(**http)


def _socket_cluster(name: str, path: str, options: EnvoyOptions) -> Json:
    endpoint = {"endpoint": {"address": {"pipe": {"path": path}}}}
    return {
        "name": name,
        "type": "STATIC",
        "connectTimeout": f"{options.connect_seconds}s",
        "loadAssignment": {"clusterName": name, "endpoints": [{"lbEndpoints": [endpoint]}]},
    }


def _from_the_agent(options: EnvoyOptions) -> Json:
    stream = {
        "apiType": "GRPC",
        "transportApiVersion": "V3",
        "grpcServices": [{"envoyGrpc": {"clusterName": _AGENT}}],
        "setNodeOnFirstMessageOnly": True,
    }
    source: Json = {"initialFetchTimeout": f"{options.fetch_seconds}s", "resourceApiVersion": "V3"}
    source |= {"ads": {}} if options.has_one_stream else {"apiConfigSource": stream}
    return {**({"adsConfig": stream} if options.has_one_stream else {}), "ldsConfig": source, "cdsConfig": source}
