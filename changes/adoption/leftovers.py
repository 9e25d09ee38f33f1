"""The chart's objects that Eyewall does not declare: what each is, and what to do with it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eyewall.changes.adoption import dashboards, scraping
from eyewall.changes.facts import Json, ObjectRef
from eyewall.config.names import UPSTREAM
from eyewall.config.problems import Problem, error
from eyewall.config.scraping import GROUP

_AFTERWARDS = "Delete it once `pulumi up` has finished, and no sooner"
_KEEP = "Keep it with your own manifests, or delete it"
_RIGHTS = ("ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")
_ADVICE = {
    **dict.fromkeys(_RIGHTS, f"rights of the chart's pods. {_AFTERWARDS}"),
    "Namespace": "deleting it deletes the Secrets in it. Keep it",
    "GatewayClass": f"Cilium goes on serving its Gateways. {_KEEP}",
    "Secret": f"keys that the chart made. {_AFTERWARDS}",
    "Service": f"it goes on selecting the same pods. {_KEEP}",
    "ServiceMonitor": f"Prometheus goes on scraping through it. {_KEEP}",
    "PodDisruptionBudget": f"it goes on guarding the same pods. {_KEEP}",
    "ResourceQuota": f"critical pods may need it to start. {_KEEP}",
}
# Left running, the old pods would hold a port or a certificate that is no longer theirs.
_SWITCHES = {
    ("DaemonSet", UPSTREAM.envoy.name): "cilium.envoy.daemonSet",
    ("Deployment", UPSTREAM.hubble.relay): "cilium.hubble.relay.enable",
}
# The Role that each of these features has. With only its raw key, a takeover would take its rights.
_FEATURES = {
    UPSTREAM.routes.gateway_secrets.agent_role: "cilium.gatewayApi.enable",
    UPSTREAM.routes.ingress_secrets.agent_role: "cilium.ingress.enable",
    UPSTREAM.routes.envoy_config_secrets.agent_role: "cilium.envoyConfig.enable",
}


class Leftover(NamedTuple):
    path: str
    live: Json
    """Its kind and metadata."""

    @property
    def ref(self) -> ObjectRef:
        return ObjectRef.of(self.live)

    @property
    def advice(self) -> str:
        if dashboards.is_one(self.ref.kind, self.ref.name):
            return "one of Cilium's dashboards, which goes on working. Eyewall neither updates nor deletes it"
        if target := scraping.target_of(self.ref):
            return f"Prometheus goes on scraping through it. To take it over, set {GROUP}.{target}.enable to true"
        if "grafana_dashboard" in (self.live["metadata"].get("labels") or ()):
            return f"a Grafana dashboard, which goes on working. {_KEEP}"
        if self.ref.kind == "Secret" and self.ref.name == UPSTREAM.hubble.authority_secret:
            return "Hubble's CA, which Helm would sign with again. Keep it"
        if self.ref.kind in _RIGHTS and not self.ref.name.startswith(("cilium", "hubble")):
            return f"rights that the release gave. {_KEEP}"
        return _ADVICE.get(self.ref.kind, f"it stays as it is. {_KEEP}")


def check(found: Sequence[Leftover]) -> Iterator[Problem]:
    for ref in (each.ref for each in found):
        if setting := _SWITCHES.get((ref.kind, ref.name)):
            yield error(
                setting,
                f"is false, but the chart's {ref} runs, and would be left beside agents that no longer serve it. Set "
                f"{setting} to true for the takeover. A later update can turn it off.",
            )
        elif ref.kind == "Role" and (setting := _FEATURES.get(ref.name)):
            yield error(
                setting,
                f"must be true, with {ref.namespace} as its secretsNamespace, since the chart has that feature on "
                f"({ref}) and a takeover would break it. A later update can turn it off.",
            )
