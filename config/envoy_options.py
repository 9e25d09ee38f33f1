"""What Envoy's own pods take from Cilium's ConfigMap.

An agent that runs Envoy itself applies these keys when it starts it. Envoy's DaemonSet reads no key, so its bootstrap
and its arguments are made from them.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from eyewall.config import cilium_keys
from eyewall.config.cilium_options import config_map

if TYPE_CHECKING:
    from eyewall.config.model import ClusterSettings

LOG_LEVELS = ("trace", "debug", "info", "warning", "warn", "error", "critical", "off")
_UINT32 = 2**32 - 1


class Number(NamedTuple):
    key: str
    default: int
    least: int = 0
    most: int = _UINT32


# The defaults are the agent's, and the limits are Envoy's.
NUMBERS = {
    "admin_port": Number("proxy-admin-port", 0, most=65535),
    "base_id": Number("envoy-base-id", 0),
    "connect_seconds": Number("proxy-connect-timeout", 2, least=1),
    "fetch_seconds": Number("proxy-initial-fetch-timeout", 30),
    "idle_seconds": Number("proxy-idle-timeout-seconds", 60),
    "stream_idle_seconds": Number("http-stream-idle-timeout", 300),
    "connection_seconds": Number("proxy-max-connection-duration-seconds", 0),
    "requests_per_connection": Number("proxy-max-requests-per-connection", 0),
    "retries": Number("proxy-max-concurrent-retries", 128),
    "upstream_connections": Number("proxy-cluster-max-connections", 1024),
    "upstream_requests": Number("proxy-cluster-max-requests", 1024),
    "downstream_connections": Number("proxy-max-active-downstream-connections", 50000, least=1, most=2**63 - 1),
}
KEYS = (
    *(number.key for number in NUMBERS.values()),
    "debug",
    "debug-verbose",
    "envoy-default-log-level",
    "envoy-keep-cap-netbindservice",
    "envoy-log",
    "envoy-xds-mode",
)


class EnvoyOptions(NamedTuple):
    admin_port: int
    base_id: int
    connect_seconds: int
    fetch_seconds: int
    idle_seconds: int
    stream_idle_seconds: int
    connection_seconds: int
    requests_per_connection: int
    retries: int
    upstream_connections: int
    upstream_requests: int
    downstream_connections: int
    log_level: str
    log_path: str
    binds_low_ports: bool
    has_one_stream: bool
    """Whether the agent serves every kind of resource over one aggregated stream."""
    minor: int
    """Each of Cilium's minor releases applies more of the limits."""


def envoy_options(config: "ClusterSettings") -> EnvoyOptions:
    raw = {key: value for key in KEYS if (value := config_map.value_of(config, key))}
    given = {name: cilium_keys.whole_number(raw.get(number.key, "")) for name, number in NUMBERS.items()}
    return EnvoyOptions(
        **{name: NUMBERS[name].default if value is None else value for name, value in given.items()},
        log_level=_log_level(raw),
        log_path=raw.get("envoy-log", ""),
        binds_low_ports=raw.get("envoy-keep-cap-netbindservice") in cilium_keys.TRUE_WORDS,
        has_one_stream=raw.get("envoy-xds-mode") in ("ads", "strict-ads"),
        minor=config.cilium.version.minor,
    )


def _log_level(raw: Mapping[str, str]) -> str:
    verbose = raw.get("debug-verbose", "").replace(",", " ").split()
    if raw.get("debug") in cilium_keys.TRUE_WORDS and not {"envoy", "flow"}.isdisjoint(verbose):
        return "trace" if "envoy" in verbose else "debug"
    return raw.get("envoy-default-log-level") or "info"
