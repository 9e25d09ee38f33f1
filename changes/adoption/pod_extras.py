"""What was added to the chart's pods: pod settings, and what no setting keeps."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from eyewall.changes.adoption import live_pods, pod_settings
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.hubble import own_ui
from eyewall.changes.adoption.install import Install, pod_of
from eyewall.changes.facts import Json
from eyewall.config import cilium_keys, constants, versions
from eyewall.config.model import ClusterSettings
from eyewall.config.names import UPSTREAM
from eyewall.config.pods import flags
from eyewall.config.problems import Problem


class Extra(NamedTuple):
    name: str
    evidence: str
    chart_value: str


class _Usual(NamedTuple):
    """What the charts from 1.16 on put into a workload's pods by default, or for a value that Eyewall carries."""

    setting: str
    kind: str
    name: str
    values: str
    """The prefix of its values in the chart."""
    container: str
    volumes: str
    init_containers: str = ""
    reads_keys: bool = False
    variables: str = ""


_WORKLOADS = (
    _Usual(
        "cilium.agent",
        "DaemonSet",
        UPSTREAM.cilium.daemon_set,
        "",
        UPSTREAM.cilium.agent_container,
        """tmp cilium-config-path cilium-run cilium-netns bpf-maps hostproc cilium-cgroup cni-path etc-cni-netd
        lib-modules xtables-lock envoy-sockets clustermesh-secrets host-proc-sys-net host-proc-sys-kernel hubble-tls""",
        "config mount-cgroup apply-sysctl-overwrites mount-bpf-fs clean-cilium-state install-cni-binaries",
        reads_keys=True,
    ),
    _Usual(
        "cilium.operator",
        "Deployment",
        UPSTREAM.cilium.operator,
        "operator.",
        UPSTREAM.cilium.operator,
        "cilium-config-path clustermesh-secrets",
        reads_keys=True,
    ),
    _Usual(
        "cilium.envoy",
        "DaemonSet",
        UPSTREAM.envoy.name,
        "envoy.",
        UPSTREAM.envoy.name,
        "envoy-sockets envoy-artifacts envoy-config bpf-maps",
    ),
    _Usual(
        "cilium.hubble.relay",
        "Deployment",
        UPSTREAM.hubble.relay,
        "hubble.relay.",
        UPSTREAM.hubble.relay,
        "config tls tmp-volume",
    ),
    _Usual(
        "cilium.hubble.ui",
        "Deployment",
        UPSTREAM.hubble_ui.name,
        "hubble.ui.",
        f"{UPSTREAM.hubble_ui.frontend} {UPSTREAM.hubble_ui.backend}",
        "hubble-ui-nginx-conf tmp-dir hubble-ui-client-certs",
        variables="""EVENTS_SERVER_PORT FLOWS_API_ADDR TLS_TO_RELAY_ENABLED TLS_RELAY_SERVER_NAME
        TLS_RELAY_CA_CERT_FILES TLS_RELAY_CLIENT_CERT_FILE TLS_RELAY_CLIENT_KEY_FILE""",
    ),
)
_VARIABLES = (
    "K8S_NODE_NAME",
    "CILIUM_K8S_NAMESPACE",
    "CILIUM_CLUSTERMESH_CONFIG",
    "CILIUM_DEBUG",
    "KUBERNETES_SERVICE_HOST",
    "KUBERNETES_SERVICE_PORT",
    "KUBE_CLIENT_BACKOFF_BASE",
    "KUBE_CLIENT_BACKOFF_DURATION",
)
# Those of a cloud's operator, which its IPAM explains.
_CLOUD_VARIABLES = ("AWS_", "AZURE_", "ALIBABA_CLOUD_")
_NAMES = {
    "affinity": "an affinity",
    "extraArgs": "an extra argument",
    "extraEnv": "an extra variable",
    "extraVolumes": "an extra volume",
    "extraVolumeMounts": "an extra mount",
    "priorityClassName": "a priority class",
    "topologySpreadConstraints": "a spread",
}
_FIXED_PATHS = {"cilium-run": (constants.CILIUM_RUN_DIR, "daemon.runPath"), "bpf-maps": ("/sys/fs/bpf", "bpf.root")}
_OWN_SETTINGS = f"config-map:{UPSTREAM.cilium.config_map}"
_USUAL_SOURCES = (f"--source={_OWN_SETTINGS}", f"--source={_OWN_SETTINGS},cilium-node-config")


def workloads(install: Install) -> list[Json]:
    return [found for usual in _WORKLOADS if (found := _find(install, usual))]


def _find(install: Install, usual: _Usual) -> Json | None:
    return own_ui(install) if usual.name == UPSTREAM.hubble_ui.name else install.find(usual.kind, usual.name)


def of(install: Install, explained: Collection[str]) -> Iterator[Extra]:
    """What no setting keeps. `explained` names the volumes and containers that are parts of a feature."""
    for usual in _WORKLOADS:
        if workload := _find(install, usual):
            lost = _sorted(install, usual, explained).lost
            of_settings = [Extra(_NAMES[key], name, key) for key, name, _ in lost if key not in pod_settings.MAPPINGS]
            for name, what, value in (*_of_the_pod(pod_of(workload), usual, explained), *of_settings):
                yield Extra(name, f"{what} in {usual.kind} {usual.name}", usual.values + value)
    yield from _fixed_sources(install)


def not_kept(install: Install, config: ClusterSettings, explained: Collection[str]) -> Iterator[Problem]:
    """What a setting can carry, and these settings lack."""
    for usual in _WORKLOADS if install.is_from_the_chart else ():
        if config.declares(usual.setting) and (workload := _find(install, usual)):
            yield from live_pods.not_kept(config, usual.setting, workload, _sorted(install, usual, explained).kept)


def given(install: Install, setting: str, explained: Collection[str]) -> Json:
    """In the keys of a workload's settings. It lacks what sets one of Cilium's keys, which is read as that key."""
    usual = next(each for each in _WORKLOADS if each.setting == setting)
    if not (workload := _find(install, usual)):
        return {}
    names = live_pods.Usual(
        [*usual.volumes.split(), *explained], [*_VARIABLES, *usual.variables.split()], _usual_flags(install, usual)
    )
    found = live_pods.given_in(workload, names, usual.container.split())
    image = pod_of(workload)["containers"][0].get("image", "")
    found["extraEnv"] = [each for each in found["extraEnv"] if not _is_the_charts(each, usual, image)]
    return found


def _sorted(install: Install, usual: _Usual, explained: Collection[str]) -> pod_settings.Sorted:
    # The pods run, so their privileges allow their mounts.
    config = ClusterSettings(naming="upstream", cilium={"privileged": True, "envoy": {"privileged": True}})
    return pod_settings.sort(config, usual.setting, given(install, usual.setting, explained))


def _usual_flags(install: Install, usual: _Usual) -> list[str]:
    if usual.reads_keys:
        return ["config-dir", *(key for series in versions.CILIUM_SERIES for key in cilium_keys.keys_of(series))]
    if usual.name != UPSTREAM.envoy.name:
        return []
    # The chart writes a key beside each of these, and Eyewall gives the flag where that key is set.
    keys = install.settings
    base_id = f"--base-id {keys.get('envoy-base-id', '0')}"
    is_usual = {
        "base-id": base_id in (pod_of(_find(install, usual))["containers"][0].get("args") or ()),
        "keep-cap-net-bind-service": keys.get("envoy-keep-cap-netbindservice") in cilium_keys.TRUE_WORDS,
        "log-path": bool(keys.get("envoy-log")),
    }
    return ["c", "log-format", "log-level", *(flag for flag, is_so in is_usual.items() if is_so)]


def _is_the_charts(variable: Json, usual: _Usual, image: str) -> bool:
    name, is_a_reference = variable["name"], "valueFrom" in variable
    if name == "GOMEMLIMIT":
        return is_a_reference and usual.setting == "cilium.agent"
    if usual.reads_keys and (key := flags.key_of_variable(name)):
        return _is_key(key) and not is_a_reference
    return name.startswith(_CLOUD_VARIABLES) and usual.setting == "cilium.operator" and "operator-generic" not in image


def _of_the_pod(pod: Json, usual: _Usual, explained: Collection[str]) -> Iterator[Extra]:
    for field, names, name, value in (
        ("containers", usual.container, "a sidecar", "extraContainers"),
        ("initContainers", usual.init_containers, "an extra init container", "extraInitContainers"),
    ):
        for each in pod.get(field) or ():
            if each["name"] not in names.split() and each["name"] not in explained:
                yield Extra(name, each["name"], value)
    if pod.get("hostAliases"):
        yield Extra("host aliases", "hostAliases", "hostAliases or clustermesh.config")


def _is_key(name: str) -> bool:
    return name == "config-dir" or any(name in cilium_keys.keys_of(series) for series in versions.CILIUM_SERIES)


def _fixed_sources(install: Install) -> Iterator[Extra]:
    agents = pod_of(install.agents)
    for volume in agents.get("volumes") or ():
        path, value = _FIXED_PATHS.get(volume["name"], (None, ""))
        if path and dig(volume, "hostPath", "path") != path:
            yield Extra("another path on the node", f"the volume {volume['name']}", value)
    for builder in (each for each in agents.get("initContainers") or () if each["name"] == "config"):
        for word in (*(builder.get("command") or ()), *(builder.get("args") or ())):
            flag = word.partition("=")[0]
            if flag in ("--source", "--allow-config-keys", "--deny-config-keys") and word not in _USUAL_SOURCES:
                yield Extra("other sources of settings", f"{flag} of the container config", "daemon")
    for workload, name, usual, value in (
        (install.agents, "cilium-config-path", UPSTREAM.cilium.config_map, "daemon"),
        (
            install.find("DaemonSet", UPSTREAM.envoy.name),
            "envoy-config",
            UPSTREAM.envoy.config_map,
            "envoy.bootstrapConfigMap",
        ),
    ):
        for volume in pod_of(workload).get("volumes") or ():
            if volume["name"] == name and dig(volume, "configMap", "name") != usual:
                yield Extra("other sources of settings", f"the volume {name}", value)
