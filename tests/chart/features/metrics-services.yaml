# The metrics Services without monitors, and Envoy's port on the agents' one.
values:
  prometheus: {metricsService: true}
  operator:
    prometheus: {metricsService: true}
  envoy: {enabled: false}
