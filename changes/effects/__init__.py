"""What changing each setting does to a live cluster. The guard's process loads this, so it imports no model.

The changes that are refused are in `guarded.py`. A test compares the restarts named here with the rendered pods.
"""

from eyewall.changes.effects import addons, chaining, envoy, hubble, pods, prometheus, routes
from eyewall.changes.effects.kinds import (
    AGENTS,
    APP_ARMOR,
    CILIUM_CONFIG,
    COREDNS,
    DNS_DETECTOR,
    ENDPOINT,
    ENVOY,
    ENVOY_APP_ARMOR,
    ENVOY_PLACEMENT,
    ENVOY_SETTINGS,
    FLANNEL,
    IMAGES,
    IN_CILIUM_CONFIG,
    KUBE_PROXY,
    OPERATOR,
    RAW,
    RELAY,
    SERVICE_MAP,
    TITLES,
    UI,
    Effect,
    each,
    is_on,
    runs,
)
from eyewall.changes.snapshot import Snapshot
from eyewall.config import envoy_options
from eyewall.config.cilium_options import raw_keys
from eyewall.config.cilium_options.option import Refused, Warned
from eyewall.config.cilium_options.table import BY_KEY, CGROUP, CONNECTIONS, MTU, OPTIONS

_UNSELECTED = Warned("A node that does not match loses its pod, and the network that it gives.", "gains-an-item")
_UNTOLERATED = Warned("A node with a taint that is no longer tolerated can be left without its pod.", "loses-an-item")


def _of_workload(workload: str) -> dict[str, Effect]:
    restart = Effect((workload,))
    found = {
        "resources.requests.cpu": restart,
        "resources.requests.memory": restart,
        "resources.limits.cpu": restart,
        "resources.limits.memory": restart._replace(note="A pod that outgrows its limit is killed."),
        "tolerations": restart,
        "nodeSelector": restart,
    }
    if workload in (KUBE_PROXY, AGENTS, FLANNEL):
        # The agents tolerate every taint until the first toleration is listed.
        untolerated = _UNTOLERATED._replace(when="changed") if workload == AGENTS else _UNTOLERATED
        found["tolerations"] = restart._replace(harm=untolerated)
        found["nodeSelector"] = restart._replace(harm=_UNSELECTED)
    for name in ("tolerations", "nodeSelector") if workload in (AGENTS, ENVOY) else ():
        # Envoy has the agents' placement, unless it has its own.
        found[name] = found[name]._replace(restarts=(AGENTS,) if workload == AGENTS else (), through=(ENVOY_PLACEMENT,))
    return {f"{workload}.{name}": effect for name, effect in found.items()}


def _probes_paths_through_cilium(snapshot: Snapshot) -> bool:
    both_run = runs(DNS_DETECTOR)(snapshot) and runs(AGENTS)(snapshot)
    return both_run and snapshot.unless_default("monitors.dns.paths.enable") != "false"


_NOTHING = Effect()
_OF_A_CILIUM_RELEASE = ("ciliumAgent", "ciliumOperator", "ciliumEnvoy", "hubbleRelay", "hubbleUi", "hubbleUiBackend")
_OPTION_HARMS = {option.name: option.change for option in OPTIONS if isinstance(option.change, Warned)}
# The service-map monitor is told which Services the agents should hold.
_MONITORED_KEYS = (
    "enable-internal-traffic-policy",
    "enable-k8s-terminating-endpoint",
    "enable-service-topology",
    "k8s-service-proxy-name",
)

_NEW_ENDPOINT = Effect(
    through=(ENDPOINT,),
    harm=Warned(
        "The network's own pods lose the API server unless every node reaches the new address and its certificate "
        "covers it. Keep the old address working until the rollout ends."
    ),
)
_CNI_DIRECTORY = Warned("No new pod starts on a node whose container runtime looks elsewhere, once the old files go.")
_AGENT_RIGHTS = Warned("An agent that lacks what its node needs does not start, and no new pod starts there.")
_ANNOUNCES = is_on("cilium.l2Announcements.enable")
_ANNOUNCERS = Warned("Addresses go unanswered while they move, and for good if no node or device matches.")
_ASSETS = Effect(
    needs=is_on("bootstrap.enable"),
    note="The control plane's assets can change, which counts only once you place them on its nodes.",
)

EFFECTS: dict[str, Effect] = {
    # A row in the table of Cilium's options is statement enough, unless its setting also reaches a pod directly.
    **{
        option.name: IN_CILIUM_CONFIG._replace(harm=_OPTION_HARMS.get(option.name))
        for option in OPTIONS
        if option.setting and option.setting != "apiserver"
    },
    **{name: effect for workload in TITLES for name, effect in _of_workload(workload).items()},
    **pods.EFFECTS,
    # The cluster.
    "clusterName": Effect((RELAY,), (CILIUM_CONFIG,), may_restart=(DNS_DETECTOR,)),
    "networking": Effect(may_restart=(KUBE_PROXY,), note="The old CNI's objects are deleted, and the new one's made."),
    "podCidr": Effect(through=(CILIUM_CONFIG, ENVOY_SETTINGS), may_restart=(KUBE_PROXY, FLANNEL, UI, SERVICE_MAP)),
    "serviceCidr": Effect(may_restart=(DNS_DETECTOR,), note="The DNS Service follows it."),
    "clusterDomainSuffix": Effect((COREDNS, RELAY, DNS_DETECTOR)),
    **each("", "nodeCidrs maxNodes", _NOTHING),
    "daemonsetTolerations": Effect(
        (OPERATOR, AGENTS, ENVOY, FLANNEL), may_restart=(KUBE_PROXY, SERVICE_MAP), harm=_UNTOLERATED
    ),
    "kubernetesVersion": Effect(through=(IMAGES["kubeProxy"], APP_ARMOR, ENVOY_APP_ARMOR)),
    "distribution": Effect(
        harm=Warned(
            "The defaults for ranges, paths, privileges and who runs CoreDNS and kube-proxy follow it, and break nodes "
            "that they do not fit. Each one that moves is named too."
        )
    ),
    # The guard refuses these two where the system runs. Elsewhere they decide the names of what is created later.
    "naming": Effect(through=(CILIUM_CONFIG, ENVOY_SETTINGS), may_restart=tuple(TITLES)),
    "cilium.naming": Effect((OPERATOR, AGENTS, RELAY, SERVICE_MAP), (CILIUM_CONFIG, ENVOY_SETTINGS)),
    "registry": Effect(through=tuple(IMAGES.values()), note="Every node must be able to pull the images from there."),
    "imagePullSecrets": Effect(tuple(TITLES)),
    **{source.name: Effect(through=(source,)) for source in IMAGES.values()},
    "images.ciliumAgent": Effect(through=(IMAGES["ciliumAgent"],), may_restart=(SERVICE_MAP,)),
    **each("images.", "kubeApiserver kubeControllerManager kubeScheduler", _ASSETS),
    # The run.
    **each("", "protect allowChanges", _NOTHING),
    **each("", "wait rollout.verify", Effect(note="While it is off, updates are neither proven nor undone.")),
    **each("rollout.", "maxUnavailable timeoutSeconds rollback soakSeconds", _NOTHING),
    # The API server.
    **each("apiserver.", "host localProxy.port", _NEW_ENDPOINT),
    **each("apiserver.loadBalancer.", "domain address port", _NEW_ENDPOINT),
    # The detector also falls back on each control-plane node.
    **each("apiserver.", "port controlPlane", _NEW_ENDPOINT._replace(may_restart=(DNS_DETECTOR,))),
    "apiserver.configMaps": Effect(may_restart=ENDPOINT.readers, note="Pods use the endpoint that they then hold."),
    # Cilium.
    "cilium.version": Effect(
        through=(CILIUM_CONFIG, ENVOY_SETTINGS, *(IMAGES[name] for name in _OF_A_CILIUM_RELEASE)),
        may_restart=(AGENTS, SERVICE_MAP),
        harm=Warned("Connections through Cilium's L7 proxy drop as agents restart."),
    ),
    "cilium.kubeProxyReplacement": IN_CILIUM_CONFIG._replace(may_restart=(SERVICE_MAP,), harm=CONNECTIONS),
    **each("cilium.", "cniBinDir cniConfDir", Effect((AGENTS,), harm=_CNI_DIRECTORY)),
    "cilium.privileged": Effect(through=(CILIUM_CONFIG, APP_ARMOR), harm=_AGENT_RIGHTS),
    "cilium.loadKernelModules": Effect(
        (AGENTS,),
        harm=_AGENT_RIGHTS._replace(when="turned-off"),
        needs=lambda snapshot: snapshot.unless_default("cilium.privileged") == "false",
    ),
    "cilium.mountCgroup": Effect((AGENTS,), harm=CGROUP._replace(when="turned-off")),
    "cilium.sysctlFix": Effect(
        (AGENTS,),
        harm=Warned("Where systemd turns on rp_filter for new devices, pods' traffic is dropped.", when="turned-off"),
    ),
    "cilium.envoy.daemonSet": IN_CILIUM_CONFIG._replace(
        harm=Warned(
            "Connections through Cilium's L7 proxy drop, node by node, as it passes to or from the agent's pod."
        )
    ),
    "cilium.policySecrets": IN_CILIUM_CONFIG._replace(
        harm=Warned("A network policy that uses a Secret stops letting its traffic through.", "turned-off"),
        note="The namespace cilium-secrets is never deleted: it keeps your Secrets, and the operator's copies.",
    ),
    "cilium.nodeConfigs": IN_CILIUM_CONFIG._replace(
        may_restart=(AGENTS,), harm=Warned("Nodes that a CiliumNodeConfig selects start or stop running with its keys.")
    ),
    "cilium.operatorReplicas": Effect(needs=runs(OPERATOR), note="The operator's pods are added or removed."),
    "cilium.ipPools.*.blocks": Effect(
        needs=runs(AGENTS), note="A Service can get another address only if its own pool is redefined."
    ),
    "cilium.ipPools.*.serviceSelector": Effect(
        harm=Warned("A Service that its pool no longer selects loses its address.", "gains-an-item"),
        needs=runs(AGENTS),
    ),
    "cilium.l2Announcements.policy": Effect(
        harm=Warned("Unless a policy of your own announces them, load-balancer addresses go unanswered.", "turned-off"),
        needs=_ANNOUNCES,
        note="Eyewall's policy announces every Service.",
    ),
    **each("cilium.l2Announcements.", "interfaces nodeSelector", Effect(harm=_ANNOUNCERS, needs=_ANNOUNCES)),
    **chaining.EFFECTS,
    **hubble.EFFECTS,
    **envoy.EFFECTS,
    **routes.EFFECTS,
    # flannel.
    "flannel.tunnelPort": Effect((FLANNEL,)),
    "flannel.mtu": Effect((FLANNEL,), harm=MTU),
    **each("flannel.", "cniBinDir cniConfDir", Effect((FLANNEL,), harm=_CNI_DIRECTORY)),
    **addons.EFFECTS,
    # The monitors.
    **each(
        "monitors.",
        "serviceMap.enable dns.enable prometheus.enable",
        Effect(note="Its objects are created or deleted."),
    ),
    **each(
        "monitors.serviceMap.",
        "source services intervalSeconds confirmSeconds timeoutSeconds concurrency",
        Effect((SERVICE_MAP,)),
    ),
    "monitors.serviceMap.checkKernel": Effect(may_restart=(SERVICE_MAP,)),
    "monitors.serviceMap.networkPolicy": Effect(
        needs=runs(SERVICE_MAP), note="The monitor's own network policy is created or deleted."
    ),
    **each(
        "monitors.dns.",
        "periodSeconds timeoutSeconds failureThresholdSeconds successThresholdSeconds staleThresholdSeconds "
        "outsideName",
        Effect((DNS_DETECTOR,)),
    ),
    **each(
        "monitors.dns.",
        "conditionType karmada.enable",
        Effect((DNS_DETECTOR,), note="Whatever acts on its condition, such as Karmada's failover, must follow."),
    ),
    # These two default to other settings, so writing one out need not change the pods.
    **each("monitors.dns.", "fallbackResolvers karmada.clusterName", Effect(may_restart=(DNS_DETECTOR,))),
    "monitors.dns.paths.enable": Effect(
        (DNS_DETECTOR,), note="While it is off, a broken pair of nodes or a wrong MTU goes unseen."
    ),
    "monitors.dns.paths.networkPolicy": Effect(
        needs=_probes_paths_through_cilium,
        note="The policy that lets the path probes through a default deny is created or deleted.",
    ),
    "monitors.dns.karmada.context": Effect(note="The detector reports to that context's server."),
    **prometheus.EFFECTS,
    # The control plane.
    "bootstrap.enable": Effect(
        note="The control plane's keys and the objects that let nodes join are created or deleted."
    ),
    **each("bootstrap.", "extraApiserverNames certificateDays renewBeforeDays", _ASSETS),
    **each(
        "bootstrap.",
        "etcdServers securePort",
        _ASSETS._replace(
            harm=Warned("Once you place the new assets, an API server that this does not fit is out of reach.")
        ),
    ),
    "bootstrap.serviceAccountIssuer": _ASSETS._replace(
        harm=Warned("Once you place the new assets, tokens from an issuer that is no longer listed stop working.")
    ),
    **each("bootstrap.keyGenerations.", "kubernetesCa etcdCa aggregationCa serviceAccountKey", _ASSETS),
    "bootstrap.keyGenerations.token": _ASSETS._replace(harm=Warned("A node that has yet to join needs the new token.")),
}

_UNSTATED = Effect(harm=Warned("Eyewall does not know what changing it does to a running cluster."))


def effect_of(setting: str) -> Effect:
    if not setting.startswith(RAW):
        return EFFECTS.get(setting, _UNSTATED)
    key = setting.removeprefix(RAW)
    rule = BY_KEY[key].change if key in BY_KEY else None
    return IN_CILIUM_CONFIG._replace(
        through=(CILIUM_CONFIG, ENVOY_SETTINGS) if key in envoy_options.KEYS else (CILIUM_CONFIG,),
        may_restart=(SERVICE_MAP,) if key in _MONITORED_KEYS else (),
        harm=None if isinstance(rule, Refused) else rule or raw_keys.harm_of(key),
    )
