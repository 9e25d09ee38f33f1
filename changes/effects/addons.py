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
from eyewall.config.cilium_options.option import Warned
from eyewall.config.cilium_options.table import CONNECTIONS

_WHO_RUNS_IT = "Its objects are created, deleted or handed over."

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
    "coredns.cache.ttlSeconds": Effect((COREDNS,)),
    **each(
        "coredns.cache.",
        "capacity prefetch serveStaleSeconds",
        Effect((COREDNS,), needs=lambda snapshot: snapshot.unless_default("coredns.cache.ttlSeconds") != "0"),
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
        needs=lambda snapshot: snapshot.values.get("kubeProxy.mode") == "ipvs",
        note="Once on, it keeps a node from answering ARP for Service addresses until the node reboots.",
    ),
    "kubeProxy.conntrackMaxPerCore": Effect(
        (KUBE_PROXY,), note="A node that tracks as many connections as its limit drops new ones."
    ),
}
