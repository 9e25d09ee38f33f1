values:
  gatewayAPI:
    enabled: true
    enableProxyProtocol: true
    gatewayClass: {create: "false"}
    hostNetwork: &on-hosts {enabled: true, nodes: {matchLabels: {kubernetes.io/os: linux}}}
    secretsNamespace: {name: certificates, sync: false}
  ingressController:
    enabled: true
    enforceHttps: false
    hostNetwork: {<<: *on-hosts, sharedListenerPort: 443}
    # Before 1.18 the chart would give this to a ClusterIP Service, which the API server refuses.
    service: {type: ClusterIP, externalTrafficPolicy: ""}
  envoyConfig: {enabled: true}
  loadBalancer: {l7: {backend: envoy, algorithm: least_request, ports: [8008]}}
  envoy:
    securityContext:
      capabilities: {keepCapNetBindService: true, envoy: [NET_ADMIN, SYS_ADMIN, NET_BIND_SERVICE]}
intended:
  - reason: As without the capability, the first settings' script names the bootstrap file.
    differences:
      - 'DaemonSet cilium-envoy: pod.containers.cilium-envoy.args: ["--keep-cap-net-bind-service","--",* -> ["--keep-cap-net-bind-service","--",*'
  - reason: Eyewall makes only cilium-secrets. A takeover leaves any other namespace in place.
    differences:
      - 'Namespace certificates: object: exists -> (none)'
  - reason: Gateway API no longer has that kind, and the operator never asks for it.
    differences:
      - 'Rights of cilium-operator: referencepolicies.gateway.networking.k8s.io: get list watch -> (none)'
  - reason: The operator of 1.18.17 gives each Gateway an EndpointSlice, and that of 1.19 each Ingress too.
    minors: ["1.17", "1.18"]
    differences:
      - 'Rights of cilium-operator: endpointslices.discovery.k8s.io: (none) -> create delete patch update'
  - reason: The next minor's operator runs under these roles in an upgrade and its undo.
    minors: ["1.17"]
    differences:
      - 'Rights of cilium-operator: <ciliumgatewayclassconfigs|ciliumgatewayclassconfigs/status>.cilium.io: (none) -> *'
      - 'Rights of cilium-operator: <gatewayclasses.gateway|ingresses/finalizers>.networking.k8s.io: (none) -> *'
  - reason: The same.
    minors: ["1.19"]
    differences:
      - 'Rights of cilium-operator: <backendtlspolicies|listenersets|tcproutes|udproutes>*.gateway.networking.k8s.io: (none) -> *'
      - 'Rights of cilium-operator: configmaps: (none) -> get list watch'
