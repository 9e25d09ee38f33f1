# Every ServiceMonitor, with each of their values, and the dashboards.
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: monitoring}}
values:
  prometheus:
    metrics: [+cilium_bpf_syscall_duration_seconds, -cilium_node_connectivity_status]
    serviceMonitor:
      enabled: true
      namespace: monitoring
      labels: {release: metrics}
      annotations: {example.com/owner: network}
      jobLabel: k8s-app
      interval: 30s
      metricRelabelings: [{action: drop, sourceLabels: [__name__], regex: cilium_api_limiter_.*}]
  dashboards: {enabled: true, namespace: monitoring}
  operator:
    prometheus:
      serviceMonitor:
        enabled: true
        scrapeTimeout: 5s
        relabelings: [{action: replace, targetLabel: site, replacement: north}]
    dashboards: {enabled: true}
  envoy:
    prometheus:
      serviceMonitor: {enabled: true}
  hubble:
    metrics:
      serviceMonitor: {enabled: true}
      dashboards: {enabled: true, label: board}
    relay:
      prometheus:
        enabled: true
        serviceMonitor: {enabled: true}
intended: []
