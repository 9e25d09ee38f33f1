# IPv4 and IPv6, with addresses for LoadBalancer Services announced by BGP, and the site's own resolvers.
config:
  kubernetes:context: prod
  eyewall:apiserver:
    host: https://[2001:db8::10]:6443
  eyewall:kubernetesVersion: 1.34.3
  eyewall:podCidr: [10.20.0.0/14, "fd00:20::/56"]
  eyewall:serviceCidr: [10.3.0.0/16, "fd00:3::/112"]
  eyewall:cilium:
    version: 1.20.5
    masqueradeIpv6: true
    bgpControlPlane: true
    ipPools:
      public: {blocks: [198.51.100.0/26, "2001:db8:1::/120"]}
  eyewall:kubeProxy:
    enable: false
  eyewall:coredns:
    replicas: 3
    upstreams: [192.0.2.53, "2001:db8::53"]
    stubZones:
      corp.example: [192.0.2.54:5353]
    cache: {ttlSeconds: 60, prefetch: 10}
  eyewall:protect: cni
