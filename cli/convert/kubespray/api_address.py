"""Finds the API server's endpoint in kubespray's order: an override, the load balancer, the local proxy, a node."""

from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.gaps import PLACEHOLDER_HOST
from eyewall.cli.convert.values import Outcome, Value, Values, as_text

_OVERRIDES = (
    "cilium_extra_values.k8sService{Name}",
    "cilium_config_extra_vars.k8s-service-{name}",
    "cilium_config_extra_vars.k8sService{Name}",
)
VARIABLES = (
    "apiserver_loadbalancer_domain_name",
    "kube_apiserver_port",
    "loadbalancer_apiserver",
    "loadbalancer_apiserver_localhost",
    "loadbalancer_apiserver_port",
)


def _first(*candidates: Value) -> Value:
    """Return the first value that is given. The others lose to it."""
    winner = next((value for value in candidates if value.known), Value(None))
    for value in candidates:
        if value is not winner and value.known:
            value.settle(Outcome.OVERRIDDEN, f"{winner.path} wins")
    return winner


def _overrides(variables: Values, name: str) -> list[Value]:
    return [variables.get(path.format(name=name, Name=name.title())) for path in _OVERRIDES]


def convert(variables: Values, draft: Draft) -> None:
    domain, address = map(variables.get, ("apiserver_loadbalancer_domain_name", "loadbalancer_apiserver.address"))
    has_balancer = any(keys[0] == "loadbalancer_apiserver" and value.data is not None for keys, value in variables)
    local, local_port = variables.get("loadbalancer_apiserver_localhost"), variables.get("loadbalancer_apiserver_port")
    has_proxy = local.flag(not has_balancer)
    own_port = variables.get("kube_apiserver_port", 6443)
    if not has_balancer:
        domain.settle(Outcome.IGNORED, "kubespray ignores it too, since loadbalancer_apiserver is not set")
    if has_balancer or not has_proxy:
        local_port.settle(Outcome.BUILT_IN, "the local proxy is not the endpoint")
    port = _first(
        *_overrides(variables, "port"),
        variables.get("loadbalancer_apiserver.port"),
        local_port if has_proxy and not has_balancer else Value(None),
        own_port,
    )

    host = _first(*_overrides(variables, "host"))
    draft.stands_in_for("apiserver.loadBalancer", domain, address)
    if host.known:
        for value in (domain, address, local):
            value.settle(Outcome.OVERRIDDEN, f"{host.path} wins")
        draft.carry("apiserver.host", host)
        draft.set("apiserver.port", port.data, port)
    elif has_balancer:
        if has_proxy:
            local.settle(Outcome.OVERRIDDEN, "loadbalancer_apiserver wins")
        draft.carry("apiserver.loadBalancer.domain", domain)
        draft.carry("apiserver.loadBalancer.address", address)
        if not (domain.known or address.known):
            draft.guess("apiserver.loadBalancer.domain", PLACEHOLDER_HOST, "the load balancer's name or address")
        draft.set("apiserver.loadBalancer.port", port.data, port, local)
    elif has_proxy:
        draft.set("apiserver.localProxy.port", port.data, port, local, comment="kubespray's proxy on every node")
        if as_text(port.data) != as_text(own_port.data):
            draft.notes.append(
                "Control-plane nodes run no local proxy, so their pods reach the API server only if "
                "apiserver.localProxy.port is kube_apiserver_port."
            )
    else:
        draft.guess("apiserver.controlPlane", [PLACEHOLDER_HOST], "the kube_control_plane addresses of the inventory")
        draft.set("apiserver.port", port.data, port, local)
