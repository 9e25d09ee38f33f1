"""What changing each setting of CoreDNS and kube-proxy does."""

from eyewall.changes.effects.kinds import (
    COREDNS,
    DNS_DETECTOR,
    IN_CILIUM_CONFIG,
    KUBE_PROXY,
    SERVICE_MAP,
    Effect,
    each,
    runs,
)
from eyewall.changes.snapshot import Snapshot
from eyewall.config.cilium_options.option import Warned
from eyewall.config.cilium_options.table import CONNECTIONS

_SOURCE_ADDRESS = "It decides whether backends and their network policies see a client's address or the node's."
_UPSTREAMS_MUST_FIT = Warned(
    "Outside names stop resolving unless the upstreams answer that way, and can be reached so."
)
_WHO_RUNS_IT = "Its objects are created, deleted or handed over."


def _caches(snapshot: Snapshot) -> bool:
    return snapshot.unless_default("coredns.cache.ttlSeconds") != "0"


def _forwards(snapshot: Snapshot) -> bool:
    return snapshot.unless_default("coredns.upstreams") != ""


def _uses_ipvs(snapshot: Snapshot) -> bool:
    return snapshot.values.get("kubeProxy.mode") == "ipvs"


EFFECTS: dict[str, Effect] = {
    # CoreDNS.
    "coredns.naming": Effect((COREDNS,), may_restart=(SERVICE_MAP, DNS_DETECTOR)),
    **each("coredns.", "enable external", Effect(may_restart=(SERVICE_MAP, DNS_DETECTOR), note=_WHO_RUNS_IT)),
    **each(
        "coredns.", "replicas autoscaled", Effect(needs=runs(COREDNS), note="CoreDNS's pods may be added or removed.")
    ),
    "coredns.serviceName": Effect(
        may_restart=(SERVICE_MAP, DNS_DETECTOR), note="Whatever names the DNS Service must follow."
    ),
    "coredns.serviceIp": Effect(note="Running pods keep asking the address that they started with."),
    "coredns.upstreams": Effect(
        (COREDNS,),
        may_restart=(DNS_DETECTOR,),
        harm=Warned("Names outside the cluster resolve only as the new resolvers answer, and with none not at all."),
    ),
    "coredns.stubZones": Effect(
        (COREDNS,), harm=Warned("A zone's names stop resolving unless its next resolver knows them.", "loses-an-item")
    ),
    "coredns.extraServerBlocks": Effect(
        (COREDNS,), harm=Warned("Names in these blocks' zones can get other answers, or none.")
    ),
    "coredns.forward.maxConcurrent": Effect(
        (COREDNS,),
        needs=_forwards,
        note="A pod that has this many queries open with its resolvers refuses further ones.",
    ),
    **each(
        "coredns.forward.",
        "policy preferUdp expire maxFails healthCheckName healthCheckRecursion failFast",
        Effect((COREDNS,), needs=_forwards),
    ),
    # Another option can have written its default already.
    "coredns.forward.healthCheckInterval": Effect(may_restart=(COREDNS,), needs=_forwards),
    "coredns.forward.forceTcp": Effect((COREDNS,), needs=_forwards, harm=_UPSTREAMS_MUST_FIT),
    "coredns.forward.tlsServerName": Effect(
        (COREDNS,), may_restart=(DNS_DETECTOR,), needs=_forwards, harm=_UPSTREAMS_MUST_FIT
    ),
    "coredns.forward.exceptZones": Effect(
        (COREDNS,), needs=_forwards, harm=Warned("Names in those zones stop resolving.", "gains-an-item")
    ),
    "coredns.hosts.entries": Effect(
        (COREDNS,), harm=Warned("A name that is changed or removed gets another answer, or none.", "loses-an-item")
    ),
    **each(
        "coredns.hosts.",
        "ttlSeconds reverse",
        Effect((COREDNS,), needs=lambda snapshot: bool(snapshot.unless_default("coredns.hosts.entries"))),
    ),
    "coredns.rewrites": Effect((COREDNS,), harm=Warned("The names that they match can get other answers, or none.")),
    "coredns.lameduckSeconds": Effect((COREDNS,)),
    "coredns.recordTtlSeconds": Effect(
        may_restart=(COREDNS,), note="Clients can name a pod that is gone for as long as they keep its record."
    ),
    "coredns.podRecords": Effect(
        (COREDNS,), note="It decides which names under `pod` in the cluster's domain resolve."
    ),
    "coredns.queryLog": Effect((COREDNS,)),
    "coredns.cache.ttlSeconds": Effect((COREDNS,)),
    # A cache that serves stale leaves those names out anyway.
    "coredns.cache.clusterNames": Effect(may_restart=(COREDNS,), needs=_caches),
    **each(
        "coredns.cache.",
        "capacity prefetch serveStaleSeconds servfailSeconds keepTtl",
        Effect((COREDNS,), needs=_caches),
    ),
    # Each of these needs another setting, or may only repeat one.
    **each(
        "coredns.cache.",
        "prefetchWindowSeconds prefetchPercent serveStaleMode success.capacity success.ttlSeconds "
        "success.minTtlSeconds success.disable denial.capacity denial.ttlSeconds denial.minTtlSeconds denial.disable",
        Effect(may_restart=(COREDNS,), needs=_caches),
    ),
    # kube-proxy.
    "kubeProxy.naming": Effect((KUBE_PROXY,)),
    **each("kubeProxy.", "enable external", IN_CILIUM_CONFIG._replace(may_restart=(SERVICE_MAP,), note=_WHO_RUNS_IT)),
    "kubeProxy.mode": Effect(
        (KUBE_PROXY,),
        harm=Warned(f"{CONNECTIONS.harm} Reboot each node afterwards to be sure that the old mode's rules are gone."),
    ),
    "kubeProxy.strictArp": Effect(
        (KUBE_PROXY,),
        needs=_uses_ipvs,
        note="Once on, it keeps a node from answering ARP for Service addresses until the node reboots.",
    ),
    **each(
        "kubeProxy.",
        "conntrackMaxPerCore conntrackMin",
        Effect((KUBE_PROXY,), note="A node that tracks as many connections as its limit drops new ones."),
    ),
    "kubeProxy.ipvsScheduler": Effect((KUBE_PROXY,), needs=_uses_ipvs, note="Each node needs its kernel module."),
    # These three default to other settings, so writing one out need not change the pods.
    "kubeProxy.metricsAddress": Effect(
        may_restart=(KUBE_PROXY,), note="Metrics need no login, so whoever reaches that address can read them."
    ),
    "kubeProxy.healthAddress": Effect(
        may_restart=(KUBE_PROXY,),
        harm=Warned("A load balancer that still asks at the old address takes each node out of service."),
    ),
    "kubeProxy.clusterCidr": Effect(may_restart=(KUBE_PROXY,), note=_SOURCE_ADDRESS),
    "kubeProxy.masqueradeAll": Effect((KUBE_PROXY,), note=_SOURCE_ADDRESS),
    "kubeProxy.nodePortAddresses": Effect(
        (KUBE_PROXY,), harm=Warned("NodePorts stop answering on a node's addresses that it does not cover.")
    ),
    **each("kubeProxy.", "syncPeriod minSyncPeriod", Effect((KUBE_PROXY,))),
    "kubeProxy.featureGates": Effect((KUBE_PROXY,), note="kube-proxy exits on a gate that its release does not have."),
    # A flag of another mode is not passed on.
    "kubeProxy.extraFlags": Effect(may_restart=(KUBE_PROXY,), note="Eyewall does not judge what these flags do."),
}
