# What the chart lets people add to its pods, on every workload.
objects:
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: observability}, value: 1000}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: trust, namespace: kube-system}, data: {ca.crt: none}}
values:
  podLabels: {example.com/team: network}
  podAnnotations: {example.com/log-parser: logfmt}
  annotations: {example.com/runbook: agents}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: example.com/compute, operator: NotIn, values: [virtual]}]
  extraArgs: [--bpf-lb-map-max=131072]
  extraEnv:
    - {name: TZ, value: UTC}
    - {name: GOMAXPROCS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
  extraHostPathMounts:
    - {name: flow-logs, hostPath: /var/log/hubble, hostPathType: DirectoryOrCreate, mountPath: /var/log/hubble, readOnly: false}
  envoy:
    podLabels: {example.com/team: network}
    extraArgs: [--concurrency 2]
  operator:
    podDisruptionBudget: {enabled: true}
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
        labelSelector: {matchLabels: {io.cilium/app: operator}}
    extraVolumes: [{name: trust, configMap: {name: trust}}]
    extraVolumeMounts: [{name: trust, mountPath: /etc/trust, readOnly: true}]
  hubble:
    relay:
      priorityClassName: observability
      extraEnv: [{name: TZ, value: UTC}]
    ui:
      enabled: true
      podLabels: {example.com/team: network}
intended: []
