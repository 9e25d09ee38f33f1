"""The cluster's `CiliumNodeConfig` objects against the settings. They change a node's keys where no guard sees it.

Values are never shown, since some keys hold a password.
"""

from collections.abc import Iterator

from eyewall.changes import guarded
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Facts, NodeConfig, ObjectRef, listed
from eyewall.config import constants, path_policy
from eyewall.config.cilium_options.config_map import value_of
from eyewall.config.cilium_options.table import BY_KEY
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning

_SETTING = "cilium.nodeConfigs"
_PROBED_PORT = "agent-health-port"
# `extraConfig` may set these, because other objects then follow them or are checked against them.
_RELIED_ON = (
    # Mounts, and Envoy's pods.
    *("envoy-xds-mode", "external-envoy-proxy", "write-cni-conf-when-ready"),
    # Roles.
    *("annotate-k8s-node", "enable-k8s-cluster-network-policy", "hubble-drop-events", "identity-management-mode"),
    *("enable-policy-secrets-sync", "policy-secrets-namespace", "policy-secrets-only-from-secrets-namespace"),
    # What the service-map monitor expects of each agent.
    *("enable-internal-traffic-policy", "enable-k8s-terminating-endpoint", "enable-service-topology"),
    "k8s-service-proxy-name",
    # Without it, the policy for the DNS detector's path probes denies the detector all else.
    path_policy.ALLOW_ONLY_KEY,
)
_MOST_KEYS = 10


def check(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    if config.reads_node_configs:
        for each in facts.node_configs:
            yield from _against_the_settings(config, each)
        return
    if not (names := listed([str(each) for each in facts.node_configs])):
        return
    fix = "Set it to true, or move their keys to cilium.extraConfig and delete them."
    if would_be_dropped(config, facts):
        yield error(_SETTING, f"is false, so the agents would lose the keys that they now take from {names}. {fix}")
    else:
        yield warning(_SETTING, f"is false, so the agents ignore {names}. {fix}")


def would_be_dropped(config: ClusterSettings, facts: Facts) -> bool:
    """Whether the live agents read overrides, be they the chart's or ours, and the new ones would not."""
    agents = facts.live.get(ObjectRef("apps/v1", "DaemonSet", constants.NAMESPACE, config.names.cilium.daemon_set))
    before = dig(agents, "spec", "template", "spec", "initContainers") or ()
    words = {word for each in before for field in ("command", "args") for word in each.get(field) or ()}
    return "build-config" in words and not config.reads_node_configs


def _against_the_settings(config: ClusterSettings, found: NodeConfig) -> Iterator[Problem]:
    # Cilium ignores the case of keys.
    keys = {key.lower(): value.strip() for key, value in sorted(found.keys.items())}
    differing = [key for key, value in keys.items() if value != value_of(config, key)]
    if _PROBED_PORT in differing:
        yield error(
            "",
            f"{found} overrides {_PROBED_PORT}, and the probes ask port {config.names.cilium.agent_health_port}, so "
            "the agents that it selects would never be ready. Remove that key.",
        )
    if risky := [key for key in keys if _is_guarded(key)]:
        yield warning(
            "",
            f"{found} overrides {listed(risky, _MOST_KEYS)}, which the guard protects and cannot judge there. A node "
            "that disagrees with the others can lose its pods' traffic. Remove that once no migration needs it.",
        )
    if relied_on := [key for key in differing if _is_relied_on(key) and key not in (*risky, _PROBED_PORT)]:
        yield warning(
            "",
            f"{found} overrides {listed(relied_on, _MOST_KEYS)}, on which the pods' ports, mounts, rights or monitors "
            "rely, so those can fail on the nodes that it selects. Remove that, or change it for all in the settings.",
        )


def _is_guarded(key: str) -> bool:
    return key in BY_KEY and BY_KEY[key].name in guarded.RULES


def _is_relied_on(key: str) -> bool:
    return key in _RELIED_ON or (key in BY_KEY and BY_KEY[key].raw != "allowed")
