"""What the operator needs to serve Gateways and Ingresses, and what the agents need to read their certificates."""

from collections.abc import Iterator

from eyewall.components.cilium.neighbour_rights import Rule
from eyewall.components.cilium.secret_roles import READ, WRITE, Grant
from eyewall.config import ClusterConfig, gateway_crds
from eyewall.config.cilium_options import routes


def secret_grants(config: ClusterConfig) -> Iterator[Grant]:
    names, accounts, cilium = config.names.routes, config.names.cilium, config.cilium
    roles = {
        routes.GATEWAY_API: (names.gateway_secrets, cilium.gateway_api.secret_sync),
        routes.INGRESS: (names.ingress_secrets, cilium.ingress.secret_sync),
        routes.ENVOY_CONFIG: (names.envoy_config_secrets, False),
    }
    for feature, namespace in routes.secrets_namespaces(config).items():
        named, is_synced = roles[feature]
        yield Grant(named.agent_role, named.agent_binding, accounts.agent_account, READ, namespace)
        if is_synced:
            yield Grant(named.operator_role, named.operator_role, accounts.operator, WRITE, namespace)


def operator_cluster_rules(config: ClusterConfig, minor: int) -> list[Rule]:
    gateways, ingresses = config.cilium.gateway_api.enable, config.cilium.ingress.enable
    if not (gateways or ingresses):
        return []
    # Each Gateway and dedicated Ingress gets a Service with one backend, in its own namespace.
    rules = [Rule("", "services endpoints" if minor < 19 else "services", WRITE)]
    if minor >= (18 if gateways else 19):
        rules.append(Rule("discovery.k8s.io", "endpointslices", WRITE))
    if gateways or config.cilium.ingress.secret_sync:
        # It copies certificates, and checks a Gateway's even where it copies none.
        rules.append(Rule("", "secrets", READ))
    return [*rules, *(_of_gateways(minor) if gateways else ()), *(_of_ingresses() if ingresses else ())]


def _of_gateways(minor: int) -> Iterator[Rule]:
    kinds = ["gatewayclasses", "gateways", "httproutes", "grpcroutes", "tlsroutes"]
    if minor >= 20:
        kinds += ["tcproutes", "udproutes", "backendtlspolicies", "listenersets"]
        # A BackendTLSPolicy names the ConfigMap that holds its CA.
        yield Rule("", "configmaps", READ)
    yield Rule(gateway_crds.GROUP, " ".join([*kinds, "referencegrants"]), READ)
    yield Rule(gateway_crds.GROUP, " ".join(f"{kind}/status" for kind in kinds), "update patch")
    # A route's backend may be one, and the operator watches them wherever their CRD is installed.
    yield Rule("multicluster.x-k8s.io", "serviceimports", READ)
    if minor >= 18:
        # It notes the checksum of a class's parameters on the class.
        yield Rule(gateway_crds.GROUP, "gatewayclasses", "patch")
        yield Rule("cilium.io", "ciliumgatewayclassconfigs", READ)
        yield Rule("cilium.io", "ciliumgatewayclassconfigs/status", "update patch")


def _of_ingresses() -> Iterator[Rule]:
    yield Rule("networking.k8s.io", "ingresses ingressclasses", READ)
    # Some API servers ask for the second before an Ingress may own what the operator makes for it.
    yield Rule("networking.k8s.io", "ingresses/status ingresses/finalizers", "update")
