# Bare machines. The first `up`, without kubernetes:context, only generates the files that start the control plane.
config:
  kubernetes:context: metal
  eyewall:apiserver:
    host: api.example.com
    controlPlane: [192.0.2.11]
  eyewall:kubernetesVersion: 1.34.3
  eyewall:bootstrap:
    enable: true
    etcdServers: [etcd0.example.com]
  eyewall:cilium:
    version: 1.20.5
  eyewall:kubeProxy:
    enable: false
  eyewall:protect: cni
