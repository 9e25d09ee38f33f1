# Envoy's timeouts, logs, metrics port and capabilities.
values:
  envoy:
    connectTimeoutSeconds: 5
    initialFetchTimeoutSeconds: 45
    idleTimeoutDurationSeconds: 120
    streamIdleTimeoutDurationSeconds: 900
    maxConnectionDurationSeconds: 3600
    maxRequestsPerConnection: 1000
    maxConcurrentRetries: 64
    log: {defaultLevel: warning, format: "[%l] %v"}
    prometheus: {port: "9970"}
    resources: {requests: {cpu: 50m, memory: 128Mi}}
    securityContext:
      capabilities: {envoy: [NET_ADMIN, BPF, PERFMON, NET_BIND_SERVICE], keepCapNetBindService: true}
intended:
  - reason: The same arguments, one word each. The bootstrap's path is in the command, which keeps the first one.
    differences:
      - 'DaemonSet cilium-envoy: pod.containers.cilium-envoy.args: ["--keep-cap-net-bind-service","--","-c *","--base-id 0","--log-level warning"] -> ["--keep-cap-net-bind-service","--","--base-id","0","--log-level","warning"]'
  - reason: The same port, by its number as in later charts.
    minors: ["1.17", "1.18"]
    differences:
      - 'Service cilium-envoy: spec.ports.envoy-metrics.targetPort: "envoy-metrics" -> 9970'
