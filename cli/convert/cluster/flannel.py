"""flannel as Typhoon and Eyewall run it. Any other CNI is left alone."""

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import Outcome
from eyewall.cluster.installation import Installation
from eyewall.config.names import NAMINGS, TYPHOON

_NET_CONF = "net-conf.json"
_DEFAULT_VNI = 1


def convert(conversion: Conversion) -> None:
    daemon_set = conversion.found.find("DaemonSet", TYPHOON.flannel.name)
    if not (daemon_set and live.naming_of(daemon_set, dict.fromkeys(NAMINGS, TYPHOON.flannel.selector))):
        conversion.set("networking", "none", "the CNI", "the cluster's CNI stays as it is")
        return
    source, network = live.title(daemon_set), _network(live.mounted(conversion.found, daemon_set, _NET_CONF))
    conversion.set("networking", "flannel", source)
    backend = _lower_keys(network.get("backend"))
    for key, setting in (("port", "flannel.tunnelPort"), ("mtu", "flannel.mtu")):
        if backend.get(key):
            conversion.set(setting, backend[key], f"flannel's {key}")
    if backend.get("type") != "vxlan" or backend.get("vni", _DEFAULT_VNI) != _DEFAULT_VNI:
        reason = f"Eyewall's flannel has only VXLAN with VNI {_DEFAULT_VNI}, and two backends do not reach each other"
        conversion.report(Outcome.REFUSED, "flannel's backend", reason)
    for key in sorted(backend.keys() - {"type", "vni", "port", "mtu"}):
        conversion.report(Outcome.UNSUPPORTED, f"flannel's backend option {key}", "Eyewall has no setting for it")
    for setting, mount in (("cniBinDir", "/host/opt/cni/bin"), ("cniConfDir", "/host/etc/cni/net.d")):
        if folder := live.host_path(daemon_set, mount):
            conversion.set(f"flannel.{setting}", folder, source)


def pod_ranges(found: Installation) -> list[str]:
    """Those of any flannel, whoever runs it."""
    config_maps = (each for each in found.objects if each["kind"] == "ConfigMap" and dig(each, "data", _NET_CONF))
    network = _network(next(config_maps, None))
    return [str(network[key]) for key in ("network", "ipv6network") if network.get(key)]


def _network(config_map: Json | None) -> Json:
    return _lower_keys(live.parsed(dig(config_map, "data", _NET_CONF) or ""))


def _lower_keys(fields: object) -> Json:
    """flanneld matches its keys in any case."""
    return {str(key).lower(): value for key, value in fields.items()} if isinstance(fields, dict) else {}
