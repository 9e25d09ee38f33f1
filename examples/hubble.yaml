# Hubble UI behind an Ingress and a route, Relay with mutual TLS and metrics, and Envoy's own pods with their settings.
config:
  kubernetes:context: kubernetes-admin@kubernetes
  eyewall:distribution: kubeadm
  eyewall:apiserver: {host: api.example.com}
  eyewall:kubernetesVersion: 1.33.5
  eyewall:cilium:
    version: 1.18.17
    hubble:
      relay:
        enable: true
        metrics: true
        tls: {enable: true, mutual: true, extraDnsNames: [relay.example.com], extraIpAddresses: [192.0.2.40]}
        service: {type: LoadBalancer, annotations: {lbipam.cilium.io/ips: 192.0.2.40}}
      ui:
        enable: true
        replicas: 2
        baseUrl: /hubble/
        backend: {resources: {limits: {memory: 512Mi}}}
        ingress:
          enable: true
          className: internal
          hosts: [tools.example.com]
          tls: [{secretName: tools-tls, hosts: [tools.example.com]}]
          # The UI has no login, so the controller asks for one.
          annotations: {nginx.ingress.kubernetes.io/auth-url: "https://login.example.com/check"}
        route:
          enable: true
          parents: [{name: internal, namespace: gateways, sectionName: https}]
          hostnames: [hubble.example.com]
    envoy:
      daemonSet: true
      connectTimeoutSeconds: 5
      idleTimeoutSeconds: 120
      streamIdleTimeoutSeconds: 900
      maxConnectionDurationSeconds: 3600
      maxRequestsPerConnection: 1000
      logLevel: warning
      logFormatJson: {level: "%l", message: "%j"}
      metrics: {port: 9970}
      capabilities: [BPF, NET_ADMIN, PERFMON]
      keepNetBindService: true
      resources: {requests: {cpu: 50m, memory: 128Mi}}
