"""What changing Gateway API, Ingress and the other users of Envoy does. `changes/route_cuts.py` has the refusals."""

from collections.abc import Callable

from eyewall.changes.effects.kinds import AGENTS, IN_CILIUM_CONFIG, Effect, each
from eyewall.changes.snapshot import Snapshot
from eyewall.config.cilium_options.option import Change, Warned
from eyewall.config.cilium_options.routes import ENVOY_CONFIG, GATEWAY_API, INGRESS, KEYS, L7_BALANCER


def _runs(feature: str) -> Callable[[Snapshot], bool]:
    return lambda snapshot: AGENTS in snapshot.workloads and snapshot.unless_default(f"{feature}.enable") == "true"


def _key(harm: str, when: Change = "changed") -> Effect:
    return IN_CILIUM_CONFIG._replace(harm=Warned(harm, when))


def _of_both(feature: str, served: str) -> dict[str, Effect]:
    no_certificates = "TLS handshakes fail until the agents find each certificate in secretsNamespace."
    found = {
        "enable": _key(f"{served} stop answering. While any is in use, `pulumi up` refuses this.", "turned-off"),
        "hostNetwork.enable": _key(f"{served} move between their load-balancer addresses and the nodes' own."),
        "hostNetwork.nodeSelector": _key("A node that does not match stops listening.", "gains-an-item"),
        "proxyProtocol": _key("Every connection fails unless the load balancer in front changes with it."),
        "trustedHops": _key("It decides which client address Envoy believes, and so whom policies let in."),
        "secretSync": _key("Renewed certificates no longer reach Envoy, unless you copy them.", "turned-off"),
        "secretsNamespace": _key(no_certificates),
    }
    return {f"{feature}.{name}": effect for name, effect in found.items()}


def _of_the_service(harm: str) -> Effect:
    return Effect(harm=Warned(harm), needs=_runs(INGRESS))


EFFECTS: dict[str, Effect] = {
    **{key.setting: IN_CILIUM_CONFIG for key in KEYS},
    **_of_both(GATEWAY_API, "Cilium's Gateways"),
    **_of_both(INGRESS, "Cilium's Ingresses"),
    f"{GATEWAY_API}.gatewayClass": Effect(
        harm=Warned("The class is deleted, and its Gateways are no longer kept up to date.", "turned-off"),
        needs=_runs(GATEWAY_API),
        note="The GatewayClass is created.",
    ),
    **each(
        f"{GATEWAY_API}.",
        "alpn appProtocol",
        _key("Clients or backends get another version of HTTP, and open connections can break."),
    ),
    f"{GATEWAY_API}.externalTrafficPolicy": _key("Load balancers pick other nodes, and open connections can break."),
    f"{INGRESS}.defaultClass": Effect(
        harm=Warned("Cilium starts or stops serving every Ingress that names no class."), needs=_runs(INGRESS)
    ),
    f"{INGRESS}.mode": _key("Each Ingress that does not name its mode moves to another Service and address."),
    f"{INGRESS}.enforceHttps": _key("Requests over plain HTTP start or stop being redirected."),
    f"{INGRESS}.annotationPrefixes": _key("A dedicated Service that loses an annotation can lose its address."),
    **each(f"{INGRESS}.defaultSecret.", "name namespace", _key("Hosts that name no Secret get another certificate.")),
    **each(
        f"{INGRESS}.hostNetwork.",
        "port httpPort httpsPort tlsPassthroughPort",
        _key("The old port stops answering."),
    ),
    f"{INGRESS}.service.name": _key("The shared Service is made anew, with another address unless it asks for one."),
    **each(
        f"{INGRESS}.service.",
        "type address loadBalancerClass httpNodePort httpsNodePort allocateNodePorts labels annotations",
        _of_the_service("The shared Service can lose the address or the ports that its clients use."),
    ),
    f"{INGRESS}.service.externalTrafficPolicy": _of_the_service(
        "Load balancers pick other nodes, and open connections can break."
    ),
    f"{ENVOY_CONFIG}.enable": _key("CiliumEnvoyConfig objects of your own can stop routing requests.", "turned-off"),
    f"{ENVOY_CONFIG}.secretsNamespace": _key("Listeners whose Secrets are not there stop answering."),
    f"{L7_BALANCER}.enable": _key("Services that ask for it pass to or from Envoy, which breaks open connections."),
    f"{L7_BALANCER}.ports": _key("Services with these ports pass to or from Envoy, which breaks open connections."),
}
