"""Extra variables and arguments. Programs read their settings from these too, where the guard would not see them."""

import re
from collections.abc import Iterator

from eyewall.config import cilium_keys, proxy_flags
from eyewall.config.base import camel
from eyewall.config.cilium_options.table import BY_KEY
from eyewall.config.model import ClusterSettings
from eyewall.config.pods import flags
from eyewall.config.pods.own import Pods, is_among
from eyewall.config.problems import Problem, error, warning

_READ_KEYS = ("cilium.agent", "cilium.operator")
_UNSEEN = "where neither the checks nor the guard would see it"
_MOVES_THE_SERVER = f"moves the API server's address, {_UNSEEN}. Set apiserver."
_MOVES_THE_SETTINGS = f"changes where the program finds its settings, {_UNSEEN}. Remove it."
_RENAMES_THE_NODE = "names the node, which would then pass for another. Remove it."
_IN_EVERY_POD = {
    "KUBERNETES_SERVICE_* KUBERNETES_MASTER KUBECONFIG": _MOVES_THE_SERVER,
    "K8S_NODE_NAME NODE_NAME": _RENAMES_THE_NODE,
    "HOME": _MOVES_THE_SETTINGS,
    "PATH LD_* ENV BASH_ENV SHELLOPTS IFS": "changes which code the container runs. Remove it, or set another image.",
}
_FLAGS_OF_ANY_PROGRAM = {
    "k8s-api-server k8s-kubeconfig-path kube-api-url kubeconfig* master": _MOVES_THE_SERVER,
    "c conf config config-dir config-path config-sources* config-yaml": _MOVES_THE_SETTINGS,
    "net-config-path k8s-namespace": _MOVES_THE_SETTINGS,
    "hostname-override": _RENAMES_THE_NODE,
}


def check(config: ClusterSettings, pods: Pods) -> Iterator[Problem]:
    if pods.settings.extra_env:
        yield from _variables(config, pods)
    if pods.settings.extra_args and pods.setting in flags.FLAGS:
        yield from _arguments(config, pods)


def _variables(config: ClusterSettings, pods: Pods) -> Iterator[Problem]:
    for variable in pods.settings.extra_env:
        if fault := variable_fault(config, pods, variable.name):
            yield error("extraEnv", f"{variable.name} {fault}")
        elif re.search(r"\$\(\w+\)", variable.value or ""):
            yield warning(
                "extraEnv",
                f"{variable.name} holds $(...), which stays as it is written: Eyewall passes text on as text. To take "
                "a value from elsewhere, use valueFrom.",
            )
    names = {variable.name.upper() for variable in pods.settings.extra_env}
    if "HTTPS_PROXY" in names and "NO_PROXY" not in names:
        yield warning(
            "extraEnv",
            "has HTTPS_PROXY without NO_PROXY, so requests to the API server go through the proxy too. Add NO_PROXY, "
            "with the API server's address and the Service range.",
        )


def variable_fault(config: ClusterSettings, pods: Pods, name: str) -> str | None:
    if fault := _first(_IN_EVERY_POD, name):
        return fault
    if pods.setting in _READ_KEYS and (key := flags.key_of_variable(name)):
        return (
            _first(_FLAGS_OF_ANY_PROGRAM, key) or _sets_a_key(config, key) or f"is Cilium's own, {_UNSEEN}. Remove it."
        )
    if pods.setting == "cilium.agent":
        if name == "GOMEMLIMIT" and pods.settings.resources.limits.memory:
            return "is set by Eyewall, from resources.limits.memory. Remove one of the two."
        if name in ("KUBE_CLIENT_BACKOFF_BASE", "KUBE_CLIENT_BACKOFF_DURATION") and config.cilium.version >= (1, 18):
            return "is set by Eyewall, so that agents do not keep a struggling API server down. Remove it."
    if is_among(name, pods.own.variables):
        return f"decides for {pods.own.title} what Eyewall's settings do, {_UNSEEN}. Use those, or extraArgs."
    return None


def _arguments(config: ClusterSettings, pods: Pods) -> Iterator[Problem]:
    """A message names the flag alone, since a value can be a secret."""
    seen = set()
    for argument in flags.arguments(pods.settings.extra_args):
        if not flags.is_taken(pods.setting, argument):
            yield error("extraArgs", _why_not(config, pods, argument.name))
        elif argument.name in seen and pods.setting == "cilium.envoy":
            yield error("extraArgs", f"--{argument.name} is given twice, and Envoy would not start. Keep one.")
        elif pods.setting == "kubeProxy" and config.kube_proxy.extra_flags.get("logging-format") == "json":
            yield error("extraArgs", "--vmodule works only with logs as text, and kube-proxy would exit. Remove it.")
        seen.add(argument.name)


def _why_not(config: ClusterSettings, pods: Pods, name: str) -> str:
    taken = flags.FLAGS[pods.setting]
    if not name:
        return "has a word that belongs to no flag, which can end the flags or stop the program. Remove it."
    if name in taken:
        example = None if taken[name] is flags.SWITCH else taken[name].example
        usual = " ".join(flags.spellings(pods.setting, name, example)[0])
        return f"--{name} is written in a way that the program would stop at, or misread. Write it like {usual}."
    fault = _first(_FLAGS_OF_ANY_PROGRAM, name)
    if not fault and pods.setting in _READ_KEYS:
        fault = _sets_a_key(config, name)
    if not fault and pods.setting == "kubeProxy" and (flag := proxy_flags.FLAGS.get(name)):
        fault = f"has a setting, which is checked. Set kubeProxy.{flag.setting or f'extraFlags.{name}'}."
    if not fault and pods.setting == "cilium.envoy" and name in ("log-format", "log-level"):
        fault = f"has a setting. Set cilium.envoy.{camel(name.replace('-', '_'))}."
    allowed = f"It takes {', '.join(f'--{each}' for each in taken)}." if taken else "It takes none."
    fault = (
        fault
        or f"is no flag that Eyewall can check for {pods.own.title}, and could undo a setting or stop it. {allowed}"
    )
    return f"--{name[:80]} {fault}"


def _sets_a_key(config: ClusterSettings, key: str) -> str | None:
    if key not in cilium_keys.keys_of(config.cilium.version.series):
        return None
    option = BY_KEY.get(key)
    if option and option.raw == "refused" and not option.setting:
        return f"sets the key {key}, which must match the pods' ports, mounts and rights. Remove it."
    setting = option.setting if option and option.setting else f"cilium.extraConfig.{key}"
    return f"sets the key {key}, {_UNSEEN}. Set {setting}."


def _first(faults: dict[str, str], name: str) -> str | None:
    return next((fault for names, fault in faults.items() if is_among(name, names)), None)
