"""Says why a chart value that no setting took is left behind, and whether that matters."""

from eyewall.cli.convert.helm import additions, defaults, loss_classes, spelling
from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.helm.no_effect import EMPTY
from eyewall.cli.convert.helm.switches import SWITCHES
from eyewall.cli.convert.values import NO_SETTING, KeyPath, Outcome, Value, as_text

# Suggesting a spelling is slow, so it is done for this many values at most.
_MOST_ADVICE = 500
_UNCLASSED = loss_classes.Loss(NO_SETTING, is_grave=True)
_ROLLS = ("rollOutCiliumPods", "rollOutPods")
# Only charts older than any that is supported read these.
_ONCE_SHAPED_TRAFFIC = ("hostServices", "masquerade", "nativeRoutingCIDR")
_SAME = "Eyewall does the same"
_OWN_CERTIFICATES = "Eyewall makes and renews Hubble's certificates itself"
# Values that are not the chart's default and still need no setting: the value, or None for any, and the reason.
_NEEDLESS: dict[str, tuple[str | None, str]] = {
    "bgpControlPlane.secretsNamespace.create": (None, "the namespace is kube-system"),
    "bpf.autoMount.enabled": ("false", "Eyewall mounts the BPF file system only on a node that has not"),
    "hubble.tls.auto.certManagerIssuerRef": (None, _OWN_CERTIFICATES),
    "hubble.tls.auto.certValidityDuration": (None, _OWN_CERTIFICATES),
    "hubble.tls.auto.method": (None, f"{_OWN_CERTIFICATES}. Before a takeover, change the method to helm"),
    "hubble.tls.auto.schedule": (None, _OWN_CERTIFICATES),
    "certgen": (None, _OWN_CERTIFICATES),
    "k8sServiceLookupConfigMapName": (None, "the address that it leads to is asked for"),
    "k8sServiceLookupNamespace": (None, "the address that it leads to is asked for"),
    "loadBalancer.protocolDifferentiation.enabled": ("true", _SAME),
    "namespaceOverride": ("kube-system", _SAME),
    "prometheus.serviceMonitor.trustCRDsExist": (None, "it only skips a check of the chart's"),
    "tls.secretsNamespace.create": (None, "Eyewall makes that namespace"),
}
# With any of these, the chart's DaemonSet for preparing nodes changes them. Without, it only logs.
_NODE_INIT_ACTS = ("startup", "prestop", "removeCbrBridge", "reconfigureKubelet", "revertReconfigureKubelet")


def settle_leftovers(chart: Chart) -> None:
    if not additions.first_installed_before(chart, 12):
        chart.get("upgradeCompatibility").settle(Outcome.BUILT_IN, "the defaults that it chooses are written out")
    _settle_idle_node_init(chart)
    for index, (keys, value) in enumerate(each for each in chart.values if each[1].outcome is None):
        if value.data in EMPTY:
            _settle_empty(chart, keys, value)
        elif _may_be_read(chart, keys):
            _settle_read(keys, value)
        else:
            _settle_unknown(chart, keys, value, with_advice=index < _MOST_ADVICE)


def _settle_idle_node_init(chart: Chart) -> None:
    stated = {keys[1]: value for keys, value in chart.values if keys[0] == "nodeinit" and keys[1:]}
    if stated.keys().isdisjoint(_NODE_INIT_ACTS) and not chart.flag("gke.enabled"):
        for value in chart.tree("nodeinit")[1] if stated else ():
            value.settle(Outcome.BUILT_IN, "without a script or a cloud's options, it changes nothing on a node")


def _may_be_read(chart: Chart, keys: KeyPath) -> bool:
    """A later patch release than the table's may have gained a value from the next minor."""
    if spelling.removed(keys):
        return False
    known = defaults.nearest_release(chart.version)
    candidates = [
        known,
        *(each for each in defaults.releases() if chart.version > known and each.minor == known.minor + 1),
    ]
    return any(defaults.reads(each, keys) for each in (defaults.releases() if chart.is_version_guessed else candidates))


def _settle_empty(chart: Chart, keys: KeyPath, value: Value) -> None:
    """To Helm, null or an empty list takes the chart's default away."""
    has_default = defaults.of(chart.version).get(keys) not in (*EMPTY, False) or keys in defaults.open_mappings()
    if not has_default or value.data == {}:
        value.settle(Outcome.FOLDED, "it is empty")
    outcome = Outcome.UNSUPPORTED if keys[-1] == "tolerations" else Outcome.CHANGES
    value.settle(outcome, "it takes the chart's default away, and Eyewall keeps its own")


def _settle_read(keys: KeyPath, value: Value) -> None:
    path, loss = ".".join(keys), loss_classes.of(keys) or _UNCLASSED
    if keys[-1] in _ROLLS:
        value.settle(Outcome.BUILT_IN, "pods always restart when their configuration changes")
    elif reason := _why_needless(path, value):
        value.settle(Outcome.BUILT_IN, reason)
    elif SWITCHES.get(path.removesuffix(".enabled")) is False and value.known and not value.flag():
        value.settle(Outcome.FOLDED, "the feature is off")
    value.settle_hidden(is_grave=loss.is_grave)
    value.settle(Outcome.UNSUPPORTED if loss.is_grave else Outcome.DROPPED, loss.reason)


def _why_needless(path: str, value: Value) -> str:
    for section, (text, reason) in _NEEDLESS.items():
        if f"{path}.".startswith(f"{section}.") and text in (None, as_text(value.data)):
            return reason
    return ""


def _settle_unknown(chart: Chart, keys: KeyPath, value: Value, *, with_advice: bool) -> None:
    oldest, *_, newest = defaults.releases()
    is_older = chart.named_release[:2] < oldest[:2]
    if keys in defaults.sections() and value.is_hidden:
        value.settle_hidden(is_grave=True)
    elif chart.named_release[:2] > newest[:2]:
        value.settle(Outcome.UNSUPPORTED, f"Eyewall knows the chart's values only up to {newest.series}")
    elif is_older and keys[0] in _ONCE_SHAPED_TRAFFIC:
        value.settle(Outcome.UNSUPPORTED, spelling.removed(keys) or "it was removed before 1.16")
    elif is_older and not (with_advice and spelling.is_a_slip(keys)):
        value.settle(Outcome.IGNORED, f"no chart from {oldest.series} on reads it")
    elif removed := spelling.removed(keys):
        value.settle(Outcome.IGNORED, f"the chart ignores it too; {removed}")
    elif any(defaults.reads(release, keys) for release in defaults.releases()):
        value.settle(Outcome.IGNORED, f"the chart ignores it too in {chart.version.series}")
    else:
        advice = spelling.advice(keys) if with_advice else ""
        value.settle(Outcome.IGNORED, f"the chart ignores it too; {advice}" if advice else "the chart ignores it too")
