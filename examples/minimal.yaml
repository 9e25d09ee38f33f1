# Cilium in hybrid mode, kube-proxy, CoreDNS and both monitors, on a cluster that has no network yet.
config:
  kubernetes:context: prod
  eyewall:apiserver:
    host: api.example.com
  eyewall:kubernetesVersion: 1.33.5
  eyewall:cilium:
    version: 1.18.17
  eyewall:protect: cni
