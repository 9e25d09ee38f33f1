# The names of Cilium's chart and of kubeadm, as after a takeover: with Envoy's DaemonSet, Relay and both add-ons.
config:
  kubernetes:context: kubernetes-admin@kubernetes
  eyewall:distribution: kubeadm
  eyewall:naming: upstream
  eyewall:apiserver: {host: api.example.com}
  eyewall:kubernetesVersion: 1.33.5
  eyewall:cilium:
    version: 1.18.17
    hubble: {relay: {enable: true}}
  eyewall:coredns: {enable: true}
  eyewall:kubeProxy: {enable: true}
