"""Makes Cilium's effective settings equal to the live ones, with the raw keys that no typed setting covers."""

from eyewall.changes.adoption import agent_settings, secret_text
from eyewall.changes.adoption.agent_settings import Difference
from eyewall.changes.adoption.implied_keys import IDLE
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.cilium import LiveCilium
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import Outcome
from eyewall.config import cilium_keys
from eyewall.config.chaining_modes import MODE_KEY, follows_another_cni
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.cilium_options.option import Option
from eyewall.config.cilium_options.table import BY_KEY

# Each names a file that the old pods mount and ours do not.
_NEED_A_MOUNT = ("clustermesh-config", "hubble-dynamic-metrics-config-path", "hubble-flowlogs-config-path")
# With Eyewall's value for one of these, agents would look elsewhere for their state, their peers or the API server.
_PLACES = ("bgp-secrets-namespace", "bpf-root", "k8s-api-server", "k8s-kubeconfig-path", "socket-path", "state-dir")
_NEVER_CHOSEN = "Cilium's own default; remove it to get Eyewall's"


def make_equal(conversion: Conversion, cilium: LiveCilium) -> None:
    config = conversion.config()
    if not config.uses_cilium:
        return
    tried: set[str] = set()
    # One key can give another its effect, so this goes on until nothing new turns up.
    while new := [each for each in _differences(conversion, cilium) if _can_be_carried(each, cilium, tried)]:
        for each in new:
            tried.add(each.key)
            text = cilium.text(each.key)
            data, comment = (cilium.value(each.key), _NEVER_CHOSEN) if text is None else (text, "")
            conversion.set(("cilium", "extraConfig", each.key), data, cilium.source(each.key), comment)
    for each in _differences(conversion, cilium):
        outcome = Outcome.UNSUPPORTED if _is_lost(each, cilium) else Outcome.CHANGES
        conversion.report(outcome, str(each), _obstacle(each, cilium) or _why_not_carried(conversion, each))
    known = cilium_keys.keys_of(config.cilium.version.series)
    if dead := sorted(key for key in cilium.data if key.lower() not in known):
        reason = f"Cilium {config.cilium.version.series} does not read {'them' if dead[1:] else 'it'}"
        conversion.report(Outcome.IGNORED, f"{', '.join(dead)} in ConfigMap {cilium.config_map}", reason)


def _differences(conversion: Conversion, cilium: LiveCilium) -> list[Difference]:
    config = conversion.config()
    ours = agent_settings.effective(cilium_options(config), config.cilium.version)
    return agent_settings.differences(cilium.settings, ours)


def _can_be_carried(difference: Difference, cilium: LiveCilium, tried: set[str]) -> bool:
    return difference.key not in tried and not _obstacle(difference, cilium)


def _obstacle(difference: Difference, cilium: LiveCilium) -> str:
    """Why `extraConfig` cannot hold the live value. Empty if it can."""
    key, option = difference.key, BY_KEY.get(difference.key, Option(difference.key))
    if option.raw == "refused":
        return "Eyewall's probes, mounts or monitors rely on its own value"
    if option.raw == "must-agree":
        return f"{option.setting} decides it"
    if difference.before is None:
        return "Eyewall writes it, and this release's default is unknown"
    if IDLE in (difference.before, difference.after):
        return "another key decides whether it has an effect"
    if difference.before == agent_settings.FROM_ELSEWHERE:
        return "a variable takes it from another object"
    if key == "cni-exclusive" and difference.after == "false" and follows_another_cni(cilium.value(MODE_KEY)):
        return "in a chain, Eyewall leaves the other CNI's file in place"
    if key in _NEED_A_MOUNT:
        return "Eyewall's pods do not mount that file"
    if _is_secret(key, cilium.text(key) or ""):
        return "a secret is not copied; set it in cilium.extraConfig yourself"
    return ""


def _is_lost(difference: Difference, cilium: LiveCilium) -> bool:
    """Whether someone chose a value that the file lacks, and that may matter to traffic."""
    key, text = difference.key, cilium.text(difference.key)
    if text is None or IDLE in (difference.before, difference.after) or key.startswith(("hubble-", "log-")):
        return False
    is_unread = difference.before == agent_settings.FROM_ELSEWHERE or _is_secret(key, text)
    return is_unread or key in _PLACES


def _is_secret(key: str, text: str) -> bool:
    if key == "log-opt" and isinstance(options := live.parsed(text), dict) and set(options) <= {"format", "level"}:
        return secret_text.holds_one(text)
    return bool(text) and agent_settings.is_secret(key, text)


def _why_not_carried(conversion: Conversion, difference: Difference) -> str:
    if ("cilium", "extraConfig", difference.key) in conversion.draft.entries:
        return f"only for the {' and '.join(difference.programs)}, since agent and operator share one value here"
    return "--set gives another value, or the live one is refused"
