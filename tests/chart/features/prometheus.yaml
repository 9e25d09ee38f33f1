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
intended:
  - reason: Cilium's dashboards are its own. A takeover leaves them in place.
    differences:
      - 'ConfigMap <monitoring/cilium-dashboard|cilium-operator-dashboard>: object: exists -> (none)'
      - 'ConfigMap hubble-<dashboard|dns-namespace|l7-http-metrics-by-workload|network-overview-namespace>: object: exists -> (none)'
  - reason: It is Prometheus's default.
    differences:
      - 'ServiceMonitor monitoring/hubble: spec.endpoints.0.scheme: "http" -> (none)'
  - reason: The monitors are written as in later charts. The action is the default one.
    minors: ["1.17"]
    differences:
      - 'ServiceMonitor <cilium-envoy|monitoring/cilium-agent|monitoring/hubble>: spec.endpoints.0.relabelings.0.action: (none) -> "replace"'
      - 'ServiceMonitor <hubble-relay|monitoring/cilium-agent|monitoring/hubble>: labels.app.kubernetes.io/name: (none) -> *'
      - 'ServiceMonitor hubble-relay: labels.app.kubernetes.io/part-of: (none) -> "cilium"'
