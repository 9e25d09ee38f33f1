# Gateway API and Ingress, on addresses that Cilium announces on the nodes' own network.
# Install the CRDs of Gateway API v1.3.0 first, which is the release that Cilium 1.18 wants.
config:
  kubernetes:context: home
  eyewall:kubernetesVersion: 1.33.5
  eyewall:apiserver:
    host: api.example.com
  eyewall:kubeProxy:
    enable: false
  eyewall:cilium:
    version: 1.18.17
    ipPools:
      public:
        blocks: 192.0.2.16/28
    l2Announcements:
      enable: true
    gatewayApi:
      enable: true
      alpn: true
    ingress:
      enable: true
      defaultClass: true
      mode: shared
      service:
        address: 192.0.2.20
