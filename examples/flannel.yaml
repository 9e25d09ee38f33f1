# flannel and kube-proxy on a site with no internet: images come from a mirror, and DNS has no upstream.
config:
  kubernetes:context: plant
  eyewall:apiserver:
    localProxy: {port: 6443}
  eyewall:networking: flannel
  eyewall:kubernetesVersion: 1.34.3
  eyewall:registry: mirror.example.com/k8s
  eyewall:imagePullSecrets: [mirror-login]
  eyewall:kubeProxy:
    mode: nftables
  eyewall:coredns:
    upstreams: []
  eyewall:protect: cni
