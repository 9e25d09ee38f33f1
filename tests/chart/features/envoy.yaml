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
intended: []
