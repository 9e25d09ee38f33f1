"""What a takeover under upstream naming does to the settings of a running CoreDNS and kube-proxy."""

import contextlib
from collections.abc import Iterator

from eyewall.changes.adoption import addon_extras, corefile, corefile_syntax, proxy_config
from eyewall.changes.adoption.carried import Carried, nested
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.live_settings import Running
from eyewall.config import addresses, base, kubeadm, proxy_options
from eyewall.config.addon import Addon
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show, warning

# The guard judges the first three. The others are not in a Corefile or in kube-proxy's options.
_NOT_COMPARED = ("mode", "serviceName", "serviceIp", "replicas", "autoscaled", *map(base.camel, Addon.model_fields))
_WITH_DISABLED = "kubeadm.k8s.io/v1beta4"
_DISABLED_HOLDS_SINCE = (1, 32)


def check(running: Running, config: ClusterSettings) -> Iterator[Problem]:
    """An error for each thing that would be lost, and a warning for each setting that would change."""
    if config.coredns.declared and config.coredns_naming == "upstream" and running.dns:
        if running.corefile is None:
            carried = Carried({}, ["a Corefile that comes from no ConfigMap"])
        else:
            carried = corefile.read(running.corefile, config.coredns.extra_server_blocks, running.dns_files)
        yield from _judged("coredns", "CoreDNS", carried.losing(addon_extras.of_coredns(running.dns)), config)
        yield from addon_extras.not_kept(config, "coredns", running.dns)
    if config.kube_proxy.declared and config.kube_proxy_naming == "upstream" and running.kube_proxy:
        pod_cidr = [str(network) for network in config.pod_addresses]
        carried = proxy_config.read(running.kube_proxy, running.kube_proxy_config, pod_cidr)
        extras = addon_extras.of_kube_proxy(running.kube_proxy)
        yield from _judged("kubeProxy", "kube-proxy", carried.losing(extras), config)
        yield from addon_extras.not_kept(config, "kubeProxy", running.kube_proxy)


def _judged(key: str, title: str, carried: Carried, config: ClusterSettings) -> Iterator[Problem]:
    for thing in carried.lost:
        yield error(
            key,
            f"no setting carries {thing}, so the running {title} would lose it. Take it out of {title}'s configuration "
            f"first, or set {key}.external to true.",
        )
    if not carried.settings:
        return
    live = type(config.setting(key).value).model_validate(nested(carried.settings).get(key, {}))
    for path, _ in base.walk(type(live)):
        # A list is compared whole.
        is_skipped = path.partition(".")[0] in _NOT_COMPARED or "*" in path
        if is_skipped or isinstance(before := live.setting(path).value, base.Settings):
            continue
        name = f"{key}.{path}"
        if _meaning(name, before, config) != _meaning(name, config.setting(name).value, config):
            yield warning(name, _how_to_keep(title, name, carried))


def _meaning(setting: str, value: object, config: ClusterSettings) -> object:
    """So that two ways to write the same thing do not look like a change."""
    if setting == "kubeProxy.metricsAddress":
        host, port = value if isinstance(value, addresses.Server) else proxy_options.metrics_listener(config)
        return addresses.is_loopback(host), port or config.names.kube_proxy.metrics_port
    if setting == "kubeProxy.clusterCidr" and value is None:
        return config.pod_addresses
    if setting == "coredns.extraServerBlocks" and isinstance(value, tuple):
        return [entry for block in value for entry in corefile_syntax.parse(block)]
    return value


def _how_to_keep(title: str, setting: str, carried: Carried) -> str:
    if setting not in carried.settings:
        return f"differs from what {title} runs with. To keep that, leave it out."
    # A server block can hold a key.
    if setting == "coredns.extraServerBlocks":
        return f"differs from what {title} runs with. `eyewall convert --from cluster` prints the running blocks."
    return f"differs from what {title} runs with. To keep that, set it to {show(carried.settings[setting])}."


def upgrade_steps(running: Running, config: ClusterSettings) -> list[str]:
    """What to do so that `kubeadm upgrade` leaves our add-ons alone. Empty where it already does."""
    if not running.kubeadm_config:
        return []
    cluster = {}
    with contextlib.suppress(ValueError):
        cluster = proxy_config.load(dig(running.kubeadm_config, "data", kubeadm.CLUSTER_KEY) or "")
    ours = {"dns": ("CoreDNS", config.coredns.declared), "proxy": ("kube-proxy", config.kube_proxy.declared)}
    exposed = {key: title for key, (title, is_ours) in ours.items() if is_ours and not dig(cluster, key, "disabled")}
    if not exposed:
        return []
    harm = f"`kubeadm upgrade` would write over {' and '.join(exposed.values())}."
    if cluster.get("apiVersion") != _WITH_DISABLED:
        return [f"{harm} This kubeadm cannot be told not to: see docs/kubeadm.md before you upgrade."]
    edit = f"kubectl -n kube-system edit configmap {kubeadm.CLUSTER_CONFIG_MAP}"
    steps = [
        f"{harm} Before the next one, run `{edit}`, and in {kubeadm.CLUSTER_KEY} set:",
        *(f"  {key}: {{disabled: true}}" for key in exposed),
    ]
    if config.kubernetes_version < _DISABLED_HOLDS_SINCE:
        steps.append("kubeadm 1.32.0 and earlier ignore that: see docs/kubeadm.md before you upgrade with one.")
    return steps


def originals(config: ClusterSettings) -> set[str]:
    """kubeadm's ConfigMaps. `check` compares what they mean, which says more than their text."""
    names = config.names
    namings = {names.coredns.name: config.coredns_naming, names.kube_proxy.name: config.kube_proxy_naming}
    return {f"ConfigMap {name}" for name, naming in namings.items() if naming == "upstream"}
