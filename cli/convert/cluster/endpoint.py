"""Where nodes reach the API server without Services."""

import contextlib
from collections.abc import Iterator

from eyewall.changes.adoption import proxy_config
from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.cluster import addons, live
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cluster import ownership
from eyewall.cluster.installation import Installation
from eyewall.config import addresses, constants, distributions
from eyewall.config.apiserver import LOOPBACK
from eyewall.config.names import TYPHOON

_HTTPS_PORT = 443


def convert(conversion: Conversion) -> None:
    found = conversion.found
    config_maps = [found.find("ConfigMap", name) for name in TYPHOON.endpoint]
    recorded = conversion.recorded("apiserver.configMaps")
    if all(config_maps) and (recorded == "external" or not any(ownership.is_ours(each or {}) for each in config_maps)):
        conversion.set("apiserver.configMaps", "existing", f"ConfigMap {TYPHOON.endpoint.address_config_map}")
    for source, server in candidates(conversion):
        settings = _settings(server)
        if not conversion.objections(settings):
            for setting, data in settings.items():
                conversion.set(setting, data, source, "" if setting == "apiserver.port" else f"from {source}")
            return
    # What reaches the cluster from here may be a tunnel, or an address that nodes have no route to.
    for server in _servers(found.server):
        if not conversion.objections(settings := _settings(server)):
            for setting, data in settings.items():
                conversion.draft.guess(setting, data, "the kubeconfig's; check that nodes reach the API server there")


def candidates(conversion: Conversion) -> Iterator[tuple[str, addresses.Server]]:
    """Best first: what the network's own pods use, then what nodes join with, then the API servers themselves."""
    for source, text in _written(conversion):
        yield from ((source, server) for server in _servers(text))


def _written(conversion: Conversion) -> Iterator[tuple[str, str]]:
    found = conversion.found
    if agents := found.of_cilium("DaemonSet", TYPHOON.cilium.daemon_set):
        host, port = (_variable(found, live.main_container(agents), name) for name in ("HOST", "PORT"))
        yield "Cilium's agents", _joined(host, port or str(_HTTPS_PORT))
    address = found.data(TYPHOON.endpoint.address_config_map)
    host, port = (address.get(key, "") for key in (constants.IN_CLUSTER_HOST_KEY, constants.IN_CLUSTER_PORT_KEY))
    yield f"the ConfigMap {TYPHOON.endpoint.address_config_map}", _joined(host, port)
    yield "kube-proxy's kubeconfig", proxy_config.server_of(addons.proxy_config_map(found)) or ""
    kubeconfig = found.data(TYPHOON.endpoint.kubeconfig_config_map).get(constants.KUBECONFIG_KEY, "")
    yield f"the ConfigMap {TYPHOON.endpoint.kubeconfig_config_map}", _server_in(kubeconfig)
    if conversion.draft.get("distribution") == "k3s":
        yield "the proxy that k3s has on every node", _joined(LOOPBACK.host, _k3s_port(found))
    yield "kubeadm-config's controlPlaneEndpoint", live.kubeadm_setting(found, "controlPlaneEndpoint")
    yield "the ConfigMap cluster-info", _server_in(dig(found.cluster_info, "data", "kubeconfig") or "")
    for each in found.apiserver_slices:
        hosts = sorted(host for endpoint in each.get("endpoints") or () for host in endpoint["addresses"])
        for host in hosts if each.get("ports") else ():
            source = "one of several API servers; a load balancer is safer" if hosts[1:] else "the API server itself"
            yield source, _joined(host, str(each["ports"][0]["port"]))


def _k3s_port(found: Installation) -> str:
    return live.k3s_flag(found, "lb-server-port") or str(
        distributions.PRESETS["k3s"]["apiserver"]["localProxy"]["port"]
    )


def _variable(found: Installation, container: dict[str, object], part: str) -> str:
    variables = {each["name"]: each for each in dig(container, "env") or ()}
    variable = variables.get(f"KUBERNETES_SERVICE_{part}", {})
    if reference := dig(variable, "valueFrom", "configMapKeyRef"):
        return found.data(reference["name"], found.cilium_namespace).get(reference["key"], "")
    return str(variable.get("value", ""))


def _server_in(kubeconfig: str) -> str:
    clusters = dig(live.parsed(kubeconfig), "clusters")
    return str(dig(clusters[0], "cluster", "server") or "") if isinstance(clusters, list) and clusters else ""


def _joined(host: str, port: str) -> str:
    return addresses.join_host_port(host.strip("[]"), int(port)) if host and port.isdecimal() else host


def _servers(text: str) -> list[addresses.Server]:
    """None for text that is no bare endpoint, such as a URL with a password or a path."""
    with contextlib.suppress(ValueError):
        return [addresses.parse_server(text)]
    return []


def _settings(server: addresses.Server) -> dict[str, object]:
    port = server.port or constants.APISERVER_PORT
    if server.host in ("localhost", LOOPBACK.host):
        return {"apiserver.localProxy.port": port}
    return {"apiserver.host": server.host} | ({} if port == constants.APISERVER_PORT else {"apiserver.port": port})
