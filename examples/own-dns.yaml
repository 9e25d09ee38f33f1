# CoreDNS with private upstreams, names of its own and a tuned cache. Pods keep their address inside the company.
config:
  kubernetes:context: office
  eyewall:kubernetesVersion: 1.33.5
  eyewall:apiserver: {host: api.example.com}
  eyewall:cilium:
    version: 1.18.17
    ipMasqAgent: {enable: true, nonMasqueradeCidrs: [172.16.0.0/12]}
  eyewall:coredns:
    upstreams: [192.0.2.53, 192.0.2.54]
    forward: {tlsServerName: dns.example.com, policy: sequential, maxConcurrent: 1000}
    recordTtlSeconds: 30
    cache: {ttlSeconds: 300, clusterNames: false, denial: {ttlSeconds: 10}, prefetch: 10}
    hosts:
      entries: {registry.example.com: 172.16.0.10}
    rewrites:
      - {name: shop.example.com, to: web.shop.svc.cluster.local}
      - {match: suffix, name: .apps.example.com, to: .apps.svc.cluster.local}
