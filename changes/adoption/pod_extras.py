"""What was added to the chart's pods, and would be lost with them."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.hubble import own_ui
from eyewall.changes.adoption.install import Install, pod_of
from eyewall.changes.facts import Json
from eyewall.config import cilium_keys, constants, versions
from eyewall.config.names import UPSTREAM


class Extra(NamedTuple):
    name: str
    evidence: str
    chart_value: str


class _Usual(NamedTuple):
    """What the charts from 1.16 on put into a workload's pods by default, or for a value that Eyewall carries."""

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
        "Deployment",
        UPSTREAM.cilium.operator,
        "operator.",
        UPSTREAM.cilium.operator,
        "cilium-config-path clustermesh-secrets",
        reads_keys=True,
    ),
    _Usual(
        "DaemonSet",
        UPSTREAM.envoy.name,
        "envoy.",
        UPSTREAM.envoy.name,
        "envoy-sockets envoy-artifacts envoy-config bpf-maps",
    ),
    _Usual("Deployment", UPSTREAM.hubble.relay, "hubble.relay.", UPSTREAM.hubble.relay, "config tls tmp-volume"),
    _Usual(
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
    "GOMEMLIMIT",
    "KUBERNETES_SERVICE_HOST",
    "KUBERNETES_SERVICE_PORT",
    "KUBE_CLIENT_BACKOFF_BASE",
    "KUBE_CLIENT_BACKOFF_DURATION",
)
# Those of a cloud's operator, which its IPAM explains.
_CLOUD_VARIABLES = ("AWS_", "AZURE_", "ALIBABA_CLOUD_")
# A level or format of logs harms nothing, and shows among the differences.
_ENVOY_AND_RELAY_ARGUMENTS = ("--", "-c", "--log-level", "--log-format", "serve", "--debug")
_FIXED_PATHS = {"cilium-run": (constants.CILIUM_RUN_DIR, "daemon.runPath"), "bpf-maps": ("/sys/fs/bpf", "bpf.root")}
_OWN_SETTINGS = f"config-map:{UPSTREAM.cilium.config_map}"
_USUAL_SOURCES = (f"--source={_OWN_SETTINGS}", f"--source={_OWN_SETTINGS},cilium-node-config")
_NOT_WITHOUT_AN_AGENT = {"key": "cilium.io/no-schedule", "operator": "NotIn", "values": ["true"]}


def workloads(install: Install) -> list[Json]:
    return [found for usual in _WORKLOADS if (found := _find(install, usual))]


def _find(install: Install, usual: _Usual) -> Json | None:
    return own_ui(install) if usual.name == UPSTREAM.hubble_ui.name else install.find(usual.kind, usual.name)


def of(install: Install, explained: Container[str]) -> Iterator[Extra]:
    """`explained` names the volumes and containers that are reported as parts of a feature."""
    for usual in _WORKLOADS:
        if pod := pod_of(_find(install, usual)):
            for name, what, value in (*_of_the_pod(pod, usual, explained), *_of_its_program(pod, usual)):
                yield Extra(name, f"{what} in {usual.kind} {usual.name}", usual.values + value)
    yield from _fixed_sources(install)


def _of_the_pod(pod: Json, usual: _Usual, explained: Container[str]) -> Iterator[Extra]:
    for field, names, name, value in (
        ("containers", usual.container, "a sidecar", "extraContainers"),
        ("initContainers", usual.init_containers, "an extra init container", "extraInitContainers"),
        ("volumes", usual.volumes, "an extra volume", "extraVolumes or extraHostPathMounts"),
    ):
        for each in pod.get(field) or ():
            if each["name"] not in names.split() and each["name"] not in explained:
                yield Extra(name, each["name"], value)
    if pod.get("hostAliases"):
        yield Extra("host aliases", "hostAliases", "hostAliases or clustermesh.config")
    terms = dig(pod, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms")
    is_default = usual.name == UPSTREAM.envoy.name and terms == [{"matchExpressions": [_NOT_WITHOUT_AN_AGENT]}]
    if usual.kind == "DaemonSet" and terms and not is_default:
        yield Extra("an affinity that chooses nodes", "nodeAffinity", "affinity, where a nodeSelector would be carried")


def _of_its_program(pod: Json, usual: _Usual) -> Iterator[Extra]:
    for container in (each for each in pod["containers"] if each["name"] in usual.container.split()):
        for variable in container.get("env") or ():
            name = variable["name"]
            is_key = usual.reads_keys and name.startswith("CILIUM_") and _is_key(name[7:].lower().replace("_", "-"))
            is_explained = name.startswith(_CLOUD_VARIABLES) and "operator-generic" not in container["image"]
            if not (
                name in (*_VARIABLES, *usual.variables.split())
                or (is_key and "valueFrom" not in variable)
                or is_explained
            ):
                yield Extra("an extra variable", name, "extraEnv")
        for word in container.get("args") or ():
            # Only the flag's name, since its value can be a secret.
            flag = word.partition("=")[0].partition(" ")[0]
            if usual.reads_keys:
                is_usual = not flag.startswith("-") or _is_key(flag.removeprefix("--"))
            else:
                is_usual = flag in _ENVOY_AND_RELAY_ARGUMENTS or word == "--base-id 0" or not flag.startswith("-")
            if not is_usual:
                yield Extra("an extra argument", flag, "extraArgs")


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
