# Cilium for policies and Hubble on EKS. The AWS VPC CNI goes on giving pods their addresses and routes.
config:
  kubernetes:context: shop
  eyewall:naming: upstream
  eyewall:kubernetesVersion: 1.33.5
  eyewall:apiserver: {host: shop.example.com, port: 443}
  eyewall:serviceCidr: 10.96.0.0/12
  eyewall:nodeCidrs: 10.0.0.0/16
  # No pod uses it. Each node takes one address from it, so it lies outside the VPC.
  eyewall:podCidr: 192.168.0.0/16
  eyewall:cilium:
    version: 1.18.17
    kubeProxyReplacement: "off"
    chaining: {mode: aws-cni}
    # Pods that started before Cilium are outside its policies until they restart.
    unmanagedPods: {selector: "k8s-app in (kube-dns, metrics-server)", intervalSeconds: 60}
  eyewall:coredns: {external: true}
  eyewall:kubeProxy: {external: true}
