"""The rows of the table for Envoy's typed settings. Envoy's DaemonSet gets the same values, through `envoy_options`."""

from eyewall.config.cilium_options.option import Option, Warned

_LIMIT = Warned("Cilium's L7 proxy closes or refuses the connections and requests that pass the new limit.")


def _number(
    key: str, setting: str, chart: str, default: int, change: Warned | None = _LIMIT, since: tuple[int, int] = (0, 0)
) -> Option:
    return Option(
        key,
        f"cilium.envoy.{setting}",
        since=since,
        chart={f"envoy.{chart}": default},
        change=change,
    )


OPTIONS = (
    _number("proxy-connect-timeout", "connectTimeoutSeconds", "connectTimeoutSeconds", 2),
    _number("proxy-initial-fetch-timeout", "initialFetchTimeoutSeconds", "initialFetchTimeoutSeconds", 30, None),
    _number("proxy-idle-timeout-seconds", "idleTimeoutSeconds", "idleTimeoutDurationSeconds", 60),
    _number(
        "http-stream-idle-timeout", "streamIdleTimeoutSeconds", "streamIdleTimeoutDurationSeconds", 300, since=(1, 18)
    ),
    _number("proxy-max-connection-duration-seconds", "maxConnectionDurationSeconds", "maxConnectionDurationSeconds", 0),
    _number("proxy-max-requests-per-connection", "maxRequestsPerConnection", "maxRequestsPerConnection", 0),
    _number("proxy-max-concurrent-retries", "maxConcurrentRetries", "maxConcurrentRetries", 128, since=(1, 17)),
    Option("envoy-default-log-level", "cilium.envoy.logLevel", since=(1, 17), chart={"envoy.log.defaultLevel": None}),
    Option(
        "envoy-keep-cap-netbindservice",
        "cilium.envoy.keepNetBindService",
        chart={"envoy.securityContext.capabilities.keepCapNetBindService": False},
        change=Warned("Envoy's listeners on a node's ports below 1024 work only while it is on."),
    ),
)
