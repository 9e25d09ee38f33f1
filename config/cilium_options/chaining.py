"""The rows for CNI chaining, the ip-masq-agent and the restart of unmanaged pods.

The keys that follow from chaining follow the typed mode alone. A stack that sets the raw key chooses each of them
itself, and its agents must not restart.
"""

from typing import TYPE_CHECKING

from eyewall.config import chaining_modes
from eyewall.config.cilium_options.option import Option, Refused, Warned

if TYPE_CHECKING:
    from eyewall.config.model import ClusterSettings

INTERVAL_KEY = "unmanaged-pod-watcher-interval"
SELECTOR_KEY = "pod-restart-selector"
EVERY_POD = "*"
_RESTARTS = Warned("The operator deletes the pods that it selects if Cilium does not manage them.")


def _after_another_cni(c: "ClusterSettings") -> bool:
    return chaining_modes.follows_another_cni(c.cilium.chaining.mode)


def _restart_interval(c: "ClusterSettings") -> str | None:
    pods = c.cilium.unmanaged_pods
    if not pods.restart:
        return "0"
    # Cilium 1.19 made the number a duration, in which a bare 15 would be nanoseconds.
    unit = "s" if c.cilium.version >= (1, 19) else ""
    return f"{pods.interval_seconds}{unit}" if pods.interval_seconds else None


def _restart_selector(c: "ClusterSettings") -> str | None:
    pods = c.cilium.unmanaged_pods
    # An empty selector selects every pod. An empty value would be left out, and Cilium trims the space.
    written = " " if pods.selector == EVERY_POD else pods.selector
    return written if pods.restart else None


OPTIONS = (
    Option(
        chaining_modes.MODE_KEY,
        chaining_modes.MODE,
        chart={"cni.chainingMode": "none"},
        agent_default="none",
        change=Refused(
            "Running pods keep the plugins that set them up, so they can lose their routes, policies or host ports, "
            "and no new pod starts on a node that lacks a plugin of the new chain.",
            "Put the plugins on every node first, change it in a maintenance window, then restart every pod.",
        ),
    ),
    Option(
        "cni-chaining-target",
        "cilium.chaining.target",
        chart={"cni.chainingTarget": None},
        change=Warned("It changes the nodes' CNI configuration, without which no new pod starts."),
    ),
    Option(
        "cni-external-routing",
        "cilium.chaining.externalRouting",
        chart={"cni.externalRouting": False},
        change=Warned("Routes to pods change under them, so running pods can be cut off until they are recreated."),
    ),
    Option(
        "enable-route-mtu-for-cni-chaining",
        "cilium.chaining.routeMtu",
        chart={"cni.enableRouteMTUForCNIChaining": False},
        change=Warned("Large packets can be dropped, and running pods keep the old MTU until they are recreated."),
    ),
    # The other CNI routes to this node's pods.
    Option("enable-local-node-route", value=lambda c: False if _after_another_cni(c) else None),
    # The health endpoint has an address from Cilium's pool, which no other node could reach.
    Option(
        "enable-endpoint-health-checking",
        value=lambda c: not _after_another_cni(c),
        chart={"endpointHealthChecking.enabled": True},
    ),
    Option(
        "enable-ip-masq-agent",
        "cilium.ipMasqAgent.enable",
        change=Warned(
            "Pods' traffic to the outside can leave from another address, which breaks its open connections."
        ),
    ),
    Option(INTERVAL_KEY, "cilium.unmanagedPods.intervalSeconds", _restart_interval, change=_RESTARTS),
    Option(SELECTOR_KEY, "cilium.unmanagedPods.selector", _restart_selector, change=_RESTARTS),
)
