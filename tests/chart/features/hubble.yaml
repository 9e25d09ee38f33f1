# Hubble UI with an Ingress, and Relay with mutual TLS, metrics and a node port.
values:
  hubble:
    relay:
      prometheus: {enabled: true}
      service: {type: NodePort}
      tls: {server: {enabled: true, mtls: true, extraDnsNames: [relay.example.com], extraIpAddresses: [192.0.2.7]}}
    ui:
      enabled: true
      replicas: 2
      baseUrl: /hubble/
      backend: {resources: {limits: {memory: 512Mi}}}
      service: {type: LoadBalancer, annotations: {lbipam.cilium.io/ips: 192.0.2.8}}
      ingress:
        enabled: true
        className: internal
        hosts: [hubble.example.com]
        tls: [{secretName: hubble-tls, hosts: [hubble.example.com]}]
        annotations: {example.com/login: required}
        labels: {team: network}
intended: []
