# kubeadm behind a load balancer. kubeadm runs CoreDNS and kube-proxy; Cilium joins them over Geneve.
config:
  kubernetes:context: kubernetes-admin@kubernetes
  eyewall:distribution: kubeadm
  eyewall:apiserver:
    loadBalancer: {domain: lb.example.com, port: 8443}
    controlPlane: [192.0.2.11, 192.0.2.12, 192.0.2.13]
  eyewall:kubernetesVersion: 1.33.5
  eyewall:nodeCidrs: [192.0.2.0/24]
  eyewall:maxNodes: 200
  eyewall:cilium:
    version: 1.18.17
    tunnelProtocol: geneve
    operatorReplicas: 2
  eyewall:rollout:
    maxUnavailable: 5%
  eyewall:protect: cni
