"""What a takeover would take from an install of Cilium's chart. No entry in `allowChanges` lets these through."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from eyewall.changes import agents
from eyewall.changes.adoption import agent_settings, features, pod_extras
from eyewall.changes.adoption.agent_settings import Difference, Effective
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.install import Install, main_container, pod_of
from eyewall.changes.facts import DaemonSet, Json
from eyewall.config import constants, versions
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show

# The chart's own variable, which means nothing without Cluster Mesh.
_NOT_THE_USERS = ("clustermesh-config",)


class Programs(NamedTuple):
    """Cilium's agents and operator, and their ConfigMap, as they run or as they are declared."""

    agents: Json
    operator: Json | None
    config_map: Json

    def effective(self, config: ClusterSettings, *, with_overrides: bool = True) -> Effective:
        agent = main_container(self.agents, config.names.cilium.agent_container)
        operator = main_container(self.operator, config.names.cilium.operator)
        version = versions.version_in_tag(dig(agent, "image") or "")
        if not version or version.series not in versions.CILIUM_SERIES:
            version = config.cilium.version
        containers = {"agent": agent, "operator": operator} if with_overrides else {}
        return agent_settings.effective(self.config_map.get("data") or {}, version, **containers)


def elsewhere(daemonsets: Iterable[DaemonSet]) -> Iterator[Problem]:
    for ref in (each.ref for each in daemonsets if agents.CILIUM in each.agents):
        if ref.namespace != constants.NAMESPACE:
            yield error(
                "networking",
                f"is cilium, and Cilium runs in the namespace {ref.namespace} ({ref}). Eyewall's objects are in "
                f"{constants.NAMESPACE}, and a DaemonSet cannot move, so it cannot be taken over in place. To leave it "
                "as it is, set networking to none. To replace it, see docs/adoption.md.",
            )


def unsupported(install: Install) -> Iterator[Problem]:
    if found := features.unsupported(install):
        yield error(
            "networking",
            "is cilium, and the running Cilium has what Eyewall cannot carry, so a takeover would break it. Turn it "
            "off with the chart first, or set networking to none to leave Cilium as it is:"
            + "".join(f"\n  - {feature}" for feature in found),
        )


def dropped_pod_settings(install: Install, config: ClusterSettings) -> Iterator[Problem]:
    return pod_extras.not_kept(install, config, features.EXPLAINED)


def moved_folders(install: Install, config: ClusterSettings) -> Iterator[Problem]:
    """They are in no ConfigMap, so neither the guard nor the effective settings show them."""
    running = {each["name"]: dig(each, "hostPath", "path") for each in pod_of(install.agents).get("volumes") or ()}
    for volume, setting, wanted in (
        ("cni-path", "cilium.cniBinDir", config.cilium.cni_bin_dir),
        ("etc-cni-netd", "cilium.cniConfDir", config.cilium.cni_conf_dir),
    ):
        if (live := running.get(volume)) and live.rstrip("/") != wanted.rstrip("/"):
            yield error(
                setting,
                f"is {show(wanted)}, but the agents use {show(live)} now. The container runtime would not find "
                f"Cilium's files. Set {setting} to {show(live)}.",
            )


def dropped_overrides(running: Programs, changes: Sequence[Difference], config: ClusterSettings) -> Iterator[Problem]:
    """A flag or variable is someone's choice, which a stack file made from the ConfigMap alone would miss."""
    actual, plain = (running.effective(config, with_overrides=each).written for each in (True, False))
    overridden = {
        key for program, keys in actual.items() for key, text in keys.items() if text != plain[program].get(key)
    }
    for change in changes:
        if change.key in overridden and change.key not in _NOT_THE_USERS:
            yield error(
                f"cilium.extraConfig.{change.key}",
                f"is given by an argument or variable of the running pods, which a takeover drops ({change}). Give it "
                "the running value, here or through its setting.",
            )
