# The metrics Services without monitors, and Envoy's port on the agents' one.
values:
  prometheus: {metricsService: true}
  operator:
    prometheus: {metricsService: true}
  envoy: {enabled: false}
intended:
  - reason: This chart declares the port of Envoy's admin interface even while that is off.
    minors: ["1.17"]
    differences:
      - 'DaemonSet cilium: pod.containers.cilium-agent.ports.9901: * -> (none)'
