"""What the chart installs beside the agent by default: Envoy's DaemonSet, policies' Secrets and nodes' overrides."""

import re

from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.values import Outcome, Value, as_text
from eyewall.config.names import UPSTREAM

_ONLY_FROM_THE_NAMESPACE = "policy-secrets-only-from-secrets-namespace"


def convert(chart: Chart) -> None:
    _envoy(chart)
    _policy_secrets(chart)
    _switch(chart, "cilium.nodeConfigs", True)


def _switch(chart: Chart, setting: str, is_on: bool, *sources: Value, usual: bool = True) -> None:
    """`usual` is the setting's value under `upstream` naming."""
    if is_on != (usual and chart.is_upstream) or any(source.file for source in sources):
        chart.draft.set(setting, is_on, *sources)


def first_installed_before(chart: Chart, minor: int) -> bool:
    """With `upgradeCompatibility`, the chart keeps the defaults of an older release."""
    named = re.match(r"v?1\.([0-9]{1,3})", as_text(chart.get("upgradeCompatibility").data))
    return bool(named and int(named[1]) < minor)


def _envoy(chart: Chart) -> None:
    switch = chart.get("envoy.enabled")
    if not chart.flag("l7Proxy"):
        switch.settle(Outcome.FOLDED, "it has no effect while l7Proxy is false")
    runs = chart.flag("l7Proxy") and switch.flag(not first_installed_before(chart, 16))
    _switch(chart, "cilium.envoy.daemonSet", runs, switch)
    if not runs:
        for section in ("image", "resources", "tolerations", "nodeSelector"):
            for keys, value in chart.values:
                if keys[:2] == ("envoy", section):
                    value.settle(Outcome.FOLDED, "it has no effect while Envoy runs inside the agent")
    admin, port = chart.get("envoy.debug.admin.enabled"), chart.get("envoy.debug.admin.port", 9901)
    if admin.flag():
        chart.draft.set(("cilium", "extraConfig", "proxy-admin-port"), as_text(port.data), admin, port)
    for value in (admin, port):
        value.settle(Outcome.FOLDED, "the feature is off")
    if chart.version >= (1, 20) and first_installed_before(chart, 20) and not chart.get("envoy.xdsMode").file:
        chart.draft.set(("cilium", "extraConfig", "envoy-xds-mode"), "", comment="as before: the agent's default")


def _policy_secrets(chart: Chart) -> None:
    backend, sync = chart.get("tls.secretsBackend", "local"), chart.get("tls.secretSync.enabled")
    confined, namespace = chart.get("tls.readSecretsOnlyFromSecretsNamespace"), chart.get("tls.secretsNamespace.name")
    if chart.version < (1, 17):
        _switch(chart, "cilium.policySecrets", backend.data == "k8s", backend, usual=False)
        for value in (sync, confined, namespace):
            value.settle(Outcome.IGNORED, "the chart ignores it too, before 1.17")
        return
    is_confined = confined.flag(backend.data == "local")
    _switch(chart, "cilium.policySecrets", True, backend, confined, sync)
    if not is_confined:
        chart.draft.set(("cilium", "extraConfig", _ONLY_FROM_THE_NAMESPACE), "false", backend, confined)
    if not (is_confined and sync.flag(not first_installed_before(chart, 17))):
        chart.draft.set(("cilium", "extraConfig", "enable-policy-secrets-sync"), "false", sync)
    if namespace.known and namespace.data != UPSTREAM.policy_secrets.namespace:
        namespace.refuse(
            f"policies would no longer find their Secrets, which Eyewall has in {UPSTREAM.policy_secrets.namespace}"
        )
    namespace.settle(Outcome.BUILT_IN, "Eyewall does the same")
