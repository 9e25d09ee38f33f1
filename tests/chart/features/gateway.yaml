values:
  gatewayAPI:
    enabled: true
    enableAlpn: true
    xffNumTrustedHops: 1
    externalTrafficPolicy: Local
  ingressController:
    enabled: true
    default: true
    loadbalancerMode: shared
    enableProxyProtocol: true
    defaultSecretNamespace: default
    defaultSecretName: site
    service:
      loadBalancerIP: 192.0.2.20
      loadBalancerClass: io.cilium/l2-announcer
      allocateLoadBalancerNodePorts: false
      labels: {example.com/pool: public}
      annotations: {example.com/size: large}
intended:
  - reason: A load balancer reads its options from the Service.
    differences:
      - 'Endpoint* cilium-ingress: annotations.example.com/size: "large" -> (none)'
  - reason: The words are our own.
    differences:
      - 'GatewayClass cilium: spec.description: * -> "Gateways that Cilium serves"'
  - reason: Gateway API no longer has that kind, and the operator never asks for it.
    differences:
      - 'Rights of cilium-operator: referencepolicies.gateway.networking.k8s.io: get list watch -> (none)'
  - reason: The operator of 1.18.17 gives each Gateway an EndpointSlice, and that of 1.19 each Ingress too.
    minors: ["1.17", "1.18"]
    differences:
      - 'Rights of cilium-operator: endpointslices.discovery.k8s.io: (none) -> create delete patch update'
  - reason: The same rule in our own words. The policy itself names the Gateways, so its binding need not.
    minors: ["1.20"]
    differences:
      - 'ValidatingAdmissionPolicy gateway.cilium.io: spec.<matchConditions|validations.0.expression|validations.0.message>: *'
      - 'ValidatingAdmissionPolicyBinding gateway.cilium.io: spec.matchResources: * -> (none)'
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
