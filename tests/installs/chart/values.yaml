k8sServiceHost: ""
k8sServicePort: ""
ipam:
  operator:
    clusterPoolIPv4PodCIDRList: [10.0.0.0/8]
operator:
  replicas: 2
envoy:
  enabled: true
hubble:
  metrics:
    enabled: []
  relay:
    enabled: false
  ui:
    enabled: false
dashboards:
  enabled: false
monitoredFrom: ""
routes: false
extraConfig: {}
extraEnv: []
