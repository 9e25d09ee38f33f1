# The whole network in kube-prometheus-stack: a monitor for each part, the alerts and the dashboard.
config:
  kubernetes:context: prod
  eyewall:apiserver: {host: api.example.com}
  eyewall:kubernetesVersion: 1.33.5
  eyewall:cilium:
    version: 1.18.17
    envoy: {daemonSet: true}
    hubble: {relay: {enable: true, metrics: true}}
  eyewall:monitors:
    prometheus:
      enable: true
      network: true
      labels: {release: kube-prometheus-stack}
      hubble:
        interval: 30s
        metricRelabelings:
          - {action: drop, sourceLabels: [__name__], regex: hubble_port_distribution_total}
    dashboard:
      enable: true
      annotations: {grafana_folder: Network}
