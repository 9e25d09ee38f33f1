# portmap, the ip-masq-agent, and other pods for the operator to restart.
values:
  cni: {chainingMode: portmap}
  bpf: {masquerade: true}
  ipMasqAgent:
    enabled: true
    config: {nonMasqueradeCIDRs: [172.16.0.0/12, 192.0.2.0/24], masqLinkLocal: true, masqLinkLocalIPv6: false}
  operator: {unmanagedPodWatcher: {intervalSeconds: 60, selector: tier=web}}
intended:
  - reason: An agent reloads the ranges at once, so each pod keeps its first copy and new ones arrive node by node.
    differences:
      - 'DaemonSet cilium: pod.annotations.eyewall.io/ip-masq-hash: (none) -> *'
      - 'DaemonSet cilium: pod.containers.cilium-agent.mounts./etc/config.<configMap|readOnly>: * -> (none)'
      - 'DaemonSet cilium: pod.containers.cilium-agent.mounts./etc/config.emptyDir: (none) -> {}'
      - 'DaemonSet cilium: pod.containers.cilium-agent.mounts./var/lib/cilium/ip-masq-agent: (none) -> {"configMap":*'
