"""What changing a raw key does to a running cluster, where its row in `table.py` does not say.

A key that is in neither place gets a general warning. A final `*` stands for every key that starts that way.
"""

from eyewall.config.cilium_options.option import Warned

# These restart the agents, and only change what is logged, counted or shown.
_HARMLESS = """
    annotate-k8s-node bpf-conntrack-accounting bpf-events-* bpf-map-event-buffers
    bpf-policy-map-pressure-metrics-threshold cni-log-file connectivity-probe-frequency-ratio controller-group-metrics
    debug debug-verbose double-write-metric-reporter-interval enable-active-connection-tracking
    enable-bgp-control-plane-status-report enable-drift-checker enable-endpoint-health-checking enable-gops
    enable-health-checking enable-hubble-open-metrics enable-hubble-recorder-api enable-metrics enable-monitor
    enable-recorder enable-tracing envoy-access-log-* envoy-default-log-level envoy-log gops-port
    health-check-icmp-failure-threshold hive-log-threshold hubble-drop-events* hubble-dynamic-metrics-config-path
    hubble-event-* hubble-export-* hubble-flowlogs-config-path hubble-lost-event-send-interval hubble-metrics-server-*
    hubble-monitor-events hubble-network-policy-correlation-enabled hubble-prefer-ipv6 hubble-recorder-*
    hubble-skip-unknown-cgroup-ids ignore-flags-drift-checker lb-pressure-metrics-interval log-driver log-opt
    log-system-load metrics metrics-sampling-interval monitor-* nat-map-stats-* operator-pprof* operator-prometheus-*
    policy-accounting pprof* trace-*
"""

_HARMS = {
    # State that is rebuilt.
    "Agents rebuild their tables of tracked connections, so open connections can break as each node updates.": """
        bpf-ct-global-* bpf-distributed-lru bpf-map-dynamic-size-ratio bpf-nat-global-max bpf-neigh-global-max
        bpf-sock-rev-map-max preallocate-bpf-maps""",
    "Agents rebuild their tables of Services, so connections can break. A table that is too small loses Services.": """
        bpf-lb-affinity-map-max bpf-lb-maglev-map-max bpf-lb-map-max bpf-lb-rev-nat-map-max
        bpf-lb-service-backend-map-max bpf-lb-service-map-max bpf-lb-source-range-map-max""",
    "Agents rebuild this table, and can drop packets meanwhile, or for good if it is too small.": """
        bpf-auth-map-max bpf-fragments-map-max bpf-node-map-max bpf-policy-map-max bpf-policy-stats-map-max
        egress-gateway-policy-map-max""",
    "While it is on, an agent that starts wipes its node's state, which cuts every connection there.": """
        clean-cilium-bpf-state clean-cilium-state""",
    "Agents look for their state elsewhere, and may not find the pods that run.": "lib-dir",
    "Connections that stay idle for longer than the new limit are dropped.": "bpf-ct-timeout-*",
    "Agents attach their programs anew, which can drop packets and reorder them with other tools' programs.": """
        bpf-filter-priority bpf-lb-acceleration enable-tcx enable-xdp-prefilter node-port-acceleration""",
    # Who may talk.
    "It decides whether network policies are enforced: `never` allows all traffic, and `always` denies whatever no "
    "policy allows.": "enable-policy",
    "While it is on, traffic that policies deny is let through. Once it is off, that traffic is dropped.": """
        policy-audit-mode""",
    "Policies of this kind count only while it is on, so traffic is newly allowed or newly dropped.": """
        enable-cilium-clusterwide-network-policy enable-cilium-network-policy enable-icmp-rules
        enable-k8s-cluster-network-policy enable-k8s-networkpolicy enable-non-default-deny-policies static-cnp-path""",
    "While it is on, host policies filter the nodes' own traffic, and can lock out SSH and the API server. While it is "
    "off, they protect nothing.": "enable-host-firewall enable-k8s-host-firewall-bypass",
    "Pods or nodes get other security identities, so policies can drop their traffic or let more through.": """
        enable-identity-mark enable-node-selector-labels enable-well-known-identities exclude-node-label-patterns
        fixed-identity-mapping identity-management-mode label-prefix-file labels node-labels
        operator-manages-identities""",
    "Existing policies match other traffic than before.": """
        allow-icmp-frag-needed allow-localhost allow-unsafe-policy-skb-usage clustermesh-default-global-namespace
        enable-endpoint-lockdown-on-policy-overflow exclude-local-address http-normalize-path local-max-addr-scope
        policy-cidr-match-mode policy-default-local-cluster vlan-bpf-bypass""",
    "While it is off, a pod can send from any address, and so pass for another. Once it is on, such packets are "
    "dropped.": "enable-source-ip-verification",
    "Policies that require mutual authentication drop traffic unless it works on both nodes.": """
        mesh-auth-enabled mesh-auth-mutual-enabled mesh-auth-mutual-listener-port mesh-auth-spiffe-trust-domain
        mesh-auth-spire-admin-socket mesh-auth-spire-agent-socket mesh-auth-spire-server-address""",
    "Policies that inspect TLS drop traffic if the proxy no longer finds their secrets.": """
        enable-policy-secrets-sync policy-secrets-* use-full-tls-context""",
    "Policies that name hosts can lose addresses or DNS answers, and then drop that traffic.": """
        dns-max-ips-per-restored-rule dns-policy-unload-on-shutdown dnsproxy-concurrency-limit
        dnsproxy-enable-transparent-mode enable-standalone-dns-proxy standalone-dns-proxy-server-port
        tofqdns-endpoint-max-ip-per-hostname tofqdns-idle-connection-grace-period
        tofqdns-max-deferred-connection-deletes tofqdns-min-ttl tofqdns-proxy-port""",
    "Clients get another answer to traffic that is denied or has no backend.": """
        enable-no-service-endpoints-routable enable-unreachable-routes policy-deny-response service-no-backend-response
        tofqdns-dns-reject-response-code""",
    "It decides which clients reach Services, so some are newly let in or shut out.": """
        bpf-lb-external-clusterip bpf-lb-source-range-all-types disable-external-ip-mitigation
        enable-svc-source-range-check""",
    "It decides which client address Cilium's L7 proxy believes, and so whom its policies let in.": "proxy-xff-*",
    "It decides which calls Cilium's own API answers, and pods cannot start without some of them.": """
        enable-cilium-api-server-access enable-cilium-health-api-server-access enable-cilium-operator-server-access""",
    "It decides whether Hubble's flows show credentials and other private parts of requests.": "hubble-redact-*",
    "Packets of these kinds pass only while it is on.": """
        enable-extended-ip-protocols enable-ipv4-fragment-tracking enable-ipv6-fragment-tracking enable-sctp
        multicast-enabled""",
    # Encryption.
    "Traffic between an updated node and the others can drop, or go unencrypted, until the rollout ends.": """
        enable-ipsec-encrypted-overlay enable-wireguard-userspace-fallback enable-ztunnel encrypt-interface encrypt-node
        ipsec-key-file node-encryption-opt-out-labels use-cilium-internal-ip-for-ipsec""",
    "In strict mode, traffic that is not encrypted is dropped. Outside it, traffic may leave in the clear.": """
        enable-encryption-strict-mode* encryption-strict-*""",
    # Services.
    "Cilium serves only the Services whose label service.kubernetes.io/service-proxy-name has this value, and without "
    "one only those with no such label. The others, DNS included, stop unless another proxy serves them.": """
        k8s-service-proxy-name""",
    "Updated nodes pick other backends than the rest, so open connections through Services can break.": """
        bpf-lb-algorithm-annotation bpf-lb-maglev-hash-seed bpf-lb-maglev-table-size enable-internal-traffic-policy
        enable-k8s-terminating-endpoint enable-service-topology""",
    "Open connections through Services can break as each node updates.": """
        bpf-lb-dsr-* bpf-lb-enable-wildcard-entries bpf-lb-ipip-sock-mark bpf-lb-mode-annotation bpf-lb-nat46x64
        bpf-lb-proto-diff bpf-lb-rss-* bpf-lb-sock-terminate-pod-connections enable-dynamic-source-lookup-nodeport
        enable-experimental-lb enable-ipip-termination enable-k8s-endpoint-slice enable-nat46x64-gateway
        lb-sock-terminate-all-protos""",
    "NodePorts outside the new ports or addresses stop answering.": "node-port-range nodeport-addresses",
    "Other programs on a node can take a NodePort while it is off.": """
        enable-auto-protect-node-port-range node-port-bind-protection""",
    "Load balancers that check a Service's own address get an answer only while it is on.": """
        enable-health-check-loadbalancer-ip""",
    "LoadBalancer Services can lose their addresses, or get others.": """
        default-lb-service-ipam enable-lb-ipam enable-node-ipam""",
    "Announced addresses can go unanswered while they move between nodes.": """
        enable-ipv6-ndp enable-l2-pod-announcements l2-announcements-* l2-pod-announcements-*""",
    "BGP sessions can restart, and peers can choose other routes.": """
        bgp-announce-* bgp-config-path bgp-router-id-* enable-bgp-legacy-origin-attribute""",
    "Traffic that a local redirect policy steers, such as to a node's DNS cache, goes elsewhere.": """
        enable-local-redirect-policy enable-lrp-address-matcher-override lrp-address-matcher-cidrs""",
    "Connections through Cilium's L7 proxy drop, and policies and routes that need the proxy can stop working.": """
        enable-bpf-tproxy enable-envoy-config enable-l7-proxy enable-xt-socket-fallback external-envoy-proxy
        loadbalancer-l7* proxy-portrange-* proxy-use-original-source-address""",
    "Cilium's L7 proxy closes or refuses the connections and requests that pass the new limit.": """
        http-idle-timeout http-max-grpc-timeout http-request-timeout proxy-cluster-max-* proxy-max-*
        proxy-stream-idle-timeout-seconds""",
    "Ingresses and Gateways are set up anew, and can lose their connections, ports or addresses.": """
        enable-gateway-api* enable-ingress-* enforce-ingress-https gateway-api-* ingress-*""",
    # Routes and addresses.
    "Pods' traffic to the outside can leave from another address, which breaks its open connections.": """
        derive-masq-ip-addr-from-device egress-masquerade-interfaces enable-egress-gateway
        enable-ipv4-egress-gateway enable-masquerade-to-route-source enable-remote-node-masquerade
        ip-masq-agent-config-path only-masquerade-default-pool""",
    "Agents rewrite their iptables rules, which can break masquerading and open connections.": """
        disable-iptables-feeder-rules install-iptables-rules install-no-conntrack-iptables-rules
        prepend-iptables-chains""",
    "Routes to pods change under them, so running pods can be cut off until they are recreated.": """
        enable-endpoint-routes enable-local-node-route ipv4-service-loopback-address
        ipv6-cluster-alloc-cidr ipv6-service-loopback-address local-router-*""",
    "Traffic between nodes takes another path, and can drop until the rollout ends.": """
        direct-routing-* enable-high-scale-ipcache enable-l2-neigh-discovery enable-srv6 enable-vtep
        force-device-detection ipv4-node ipv4-pod-subnets ipv6-node ipv6-pod-subnets route-metric srv6-encap-mode
        subnet-topology tunnel-source-port-range vtep-cidr vtep-endpoint vtep-mac vtep-mask""",
    "Large packets can be dropped, and running pods keep the old behaviour until they are recreated.": """
        enable-pmtu-discovery packetization-layer-pmtud-mode""",
    "Pods' bandwidth limits hold only while it is on, and the nodes' queues are replaced.": """
        enable-bandwidth-manager enable-bbr-hostns-only""",
    "New pods can get addresses from another pool, or none.": """
        auto-create-cilium-pod-ip-pools enable-cluster-pool-to-multi-pool-migration ipam-default-ip-pool""",
    # What nodes know of each other, and the node itself.
    "Agents learn of other nodes and pods in another way, and drop traffic from those that they miss.": """
        auto-create-cilium-node-resource ces-controller-mode disable-endpoint-crd enable-cilium-endpoint-slice
        enable-ciliumnode-crd enable-k8s etcd-config kvstore kvstore-opt synchronize-k8s-*""",
    "Pods and Services of the other clusters in the mesh can become unreachable.": """
        clustermesh-cache-ttl clustermesh-config clustermesh-enable-* clustermesh-service-v2""",
    "It changes the nodes' CNI configuration, without which no new pod starts.": """
        cni-uninstall custom-cni-conf read-cni-conf write-cni-conf-when-ready""",
    "Nodes can stay tainted, or take pods before they have a network.": """
        agent-not-ready-taint-key remove-cilium-node-taints set-cilium-is-up-condition set-cilium-node-taints""",
}

# Their values can hold a password or a token, so they are never recorded or shown.
MAY_HOLD_A_SECRET = frozenset({"etcd-config", "kvstore-opt", "log-opt"})

UNJUDGED = Warned(
    "Eyewall does not know what changing this key does to a running cluster. Check Cilium's documentation first."
)
JUDGED: dict[str, Warned | None] = {
    **dict.fromkeys(_HARMLESS.split()),
    **{key: Warned(harm) for harm, keys in _HARMS.items() for key in keys.split()},
}


def harm_of(key: str) -> Warned | None:
    """None for a key that only restarts Cilium."""
    patterns = (key, *(f"{key[:end]}*" for end in range(len(key), 0, -1)))
    return next((JUDGED[pattern] for pattern in patterns if pattern in JUDGED), UNJUDGED)
