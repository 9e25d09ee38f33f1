# A Typhoon cluster created with `components = { enable = false }`. Its bootstrap made the two endpoint ConfigMaps,
# and Cilium takes kube-proxy's place.
config:
  kubernetes:context: yavin
  eyewall:distribution: typhoon
  eyewall:apiserver:
    configMaps: existing
  eyewall:kubernetesVersion: 1.36.2
  eyewall:daemonsetTolerations: [example.com/gpu]
  eyewall:cilium:
    version: 1.20.5
  eyewall:kubeProxy:
    enable: false
  eyewall:protect: cni
