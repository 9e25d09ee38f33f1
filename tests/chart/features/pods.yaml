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
intended:
  - reason: A workload's annotations go on the workload, and not on its account and roles.
    differences:
      - '<ClusterRole|ClusterRoleBinding|Role|RoleBinding|ServiceAccount> *: annotations.example.com/runbook: "agents" -> (none)'
  - reason: Envoy takes the agents' node affinity, which keeps it beside them. Host ports keep each to one on a node.
    differences:
      - 'DaemonSet cilium-envoy: pod.affinity.nodeAffinity.*.matchExpressions.0.<key|values>: * -> *'
      - 'DaemonSet cilium-envoy: pod.affinity.podAffinity: * -> (none)'
      - 'DaemonSet <cilium|cilium-envoy>: pod.affinity.podAntiAffinity: * -> (none)'
  - reason: A flag that sets a key moves to the ConfigMap, where the guard sees it. Envoy keeps its own flag.
    differences:
      - 'DaemonSet cilium: pod.containers.cilium-agent.args: *"--bpf-lb-map-max=131072"] -> ["--config-dir=/tmp/cilium/config-map"]'
      - 'DaemonSet cilium-envoy: pod.containers.cilium-envoy.args: *"--concurrency 2"] -> *"--concurrency 2"]'
  - reason: Kubernetes stores a divisor that is left out as 0, and reads that as 1.
    differences:
      - 'DaemonSet cilium: pod.containers.cilium-agent.env.GOMAXPROCS.resourceFieldRef.divisor: "0" -> "1"'
  - reason: Init containers get no extra variables, since they run with Eyewall's own commands.
    differences:
      - 'DaemonSet cilium: pod.initContainers.<config|clean-cilium-state>.env.<TZ|GOMAXPROCS>: * -> (none)'
  - reason: A takeover leaves the budget in place, where it goes on guarding the same pods.
    differences:
      - 'PodDisruptionBudget cilium-operator: object: exists -> (none)'
