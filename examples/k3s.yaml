# k3s started with --flannel-backend=none --disable-network-policy --disable-kube-proxy, with pod traffic encrypted.
config:
  kubernetes:context: default
  eyewall:distribution: k3s
  eyewall:kubernetesVersion: 1.34.3
  eyewall:kubeProxy:
    enable: false
  eyewall:cilium:
    version: 1.20.5
    encryption: wireguard
    devices: [eth+]
    mtu: 1450
  eyewall:protect: cni
