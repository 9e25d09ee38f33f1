# Where Eyewall's objects differ from the official chart's on purpose. A line reads SUBJECT: FIELD: THE CHART'S -> OURS.
# `*` stands for any text, and `<a|b>` makes one line of each choice. Every line must match a difference.

# Settings

- reason: The chart's default pool holds kubeadm's Service range. `convert` narrows it, and every node keeps its block.
  differences:
    - 'Settings: cluster-pool-ipv4-cidr: "10.0.0.0/8" -> "10.0.0.0/10"'

- reason: The agent always serves metrics, so there is nothing to turn on during an incident.
  differences:
    - 'Settings: prometheus-serve-addr: "" -> ":9962"'
    - 'DaemonSet cilium: pod.annotations.prometheus.io/<port|scrape>: (none) -> *'

- reason: Load balancers probe kube-proxy's health port, so the agent serves it where there is no kube-proxy.
  differences:
    - 'Settings: kube-proxy-replacement-healthz-bind-address: "" -> ":10256"'

# Marks

- reason: They tell Pulumi's provider how to write, wait and delete.
  differences:
    - '*: annotations.pulumi.com/<patchFieldManager|patchForce|skipAwait|deletionPropagationPolicy>: (none) -> *'

- reason: A hash of what a pod reads restarts exactly the readers of a changed setting.
  differences:
    - '<DaemonSet cilium|DaemonSet cilium-envoy|Deployment cilium-operator|Deployment hubble-relay>: pod.annotations.eyewall.io/config-hash: (none) -> *'
    - '<DaemonSet cilium|Deployment cilium-operator>: pod.annotations.eyewall.io/endpoint-hash: (none) -> *'

- reason: The objects are no longer a chart's.
  minors: ["1.20"]
  differences:
    - '*: <labels|pod.labels>.helm.sh/chart: "cilium-*" -> (none)'

- reason: The certificates are the same in every render.
  minors: ["1.19", "1.20"]
  differences:
    - 'Secret *: labels.cilium.io/helm-template-non-idempotent: "true" -> (none)'

# Every pod

- reason: The API server's address has one source, which every reader shares. So no pod needs a Service to start.
  differences:
    - 'DaemonSet cilium: pod.<containers.cilium-agent|initContainers.config|initContainers.clean-cilium-state>.env.KUBERNETES_SERVICE_<HOST|PORT>: * -> {"configMapKeyRef":{"key":"apiserver-*","name":"in-cluster"}}'
    - 'Deployment cilium-operator: pod.containers.cilium-operator.env.KUBERNETES_SERVICE_<HOST|PORT>: * -> {"configMapKeyRef":{"key":"apiserver-*","name":"in-cluster"}}'

- reason: Every container has resource requests, so that the scheduler counts it.
  differences:
    - 'DaemonSet cilium: pod.containers.cilium-agent.resources.requests: (none) -> *'
    - 'DaemonSet cilium: pod.initContainers.<config|mount-cgroup|apply-sysctl-overwrites|mount-bpf-fs|clean-cilium-state>.resources.requests: (none) -> *'
    - 'DaemonSet cilium: pod.initContainers.install-cni-binaries.resources.requests.<cpu|memory>: * -> *'
    - '<DaemonSet cilium-envoy|Deployment cilium-operator|Deployment hubble-relay>: pod.containers.*.resources.requests: (none) -> *'

- reason: Copying one file needs no limit.
  minors: ["1.19", "1.20"]
  differences:
    - 'DaemonSet cilium: pod.initContainers.install-cni-binaries.resources.limits: * -> (none)'

- reason: No program here reads the variables that describe Services.
  differences:
    - '<DaemonSet cilium|DaemonSet cilium-envoy|Deployment cilium-operator|Deployment hubble-relay>: pod.enableServiceLinks: (none) -> false'

- reason: Host ports keep two pods off one node, so they are declared whatever the settings.
  differences:
    - '<DaemonSet cilium|Deployment cilium-operator>: pod.affinity: {"podAntiAffinity":* -> (none)'
    - 'DaemonSet cilium: pod.containers.cilium-agent.ports.<9962|9965>: (none) -> *'

- reason: The same, for ports that later charts declare too.
  minors: ["1.17", "1.18"]
  differences:
    - 'DaemonSet cilium: pod.containers.cilium-agent.ports.<4244|9879>: (none) -> *'
    - 'Deployment cilium-operator: pod.containers.cilium-operator.ports.9234: (none) -> *'

- reason: A staged rollout waits for each pod, so probes start at once and come more often. They are at least as patient.
  differences:
    - '<DaemonSet cilium|DaemonSet cilium-envoy>: pod.containers.*.readinessProbe.failureThreshold: 3 -> 6'
    - '<DaemonSet cilium|DaemonSet cilium-envoy>: pod.containers.*.readinessProbe.periodSeconds: 30 -> 10'
    - '<DaemonSet cilium|DaemonSet cilium-envoy>: pod.containers.*.startupProbe.initialDelaySeconds: 5 -> (none)'
    - 'DaemonSet cilium: pod.containers.cilium-agent.startupProbe.timeoutSeconds: 1 -> 5'
    - 'DaemonSet cilium-envoy: pod.containers.cilium-envoy.startupProbe.failureThreshold: 105 -> 300'

- reason: The same, where later charts agree.
  minors: ["1.17", "1.18", "1.19"]
  differences:
    - 'DaemonSet cilium-envoy: pod.containers.cilium-envoy.startupProbe.timeoutSeconds: 1 -> 5'

- reason: A container that restarts keeps its pod's first settings, so an update reaches a node only in its turn.
  differences:
    - 'DaemonSet cilium: pod.containers.cilium-agent.command: ["cilium-agent"] -> ["sh","-ec",*'
    - 'DaemonSet cilium: pod.containers.cilium-agent.mounts.</first-settings|/tmp/cilium/config-map>: (none) -> {"emptyDir":*'
    - 'DaemonSet cilium: pod.<containers.cilium-agent|initContainers.config>.mounts./tmp: {"emptyDir":{}} -> (none)'
    - 'DaemonSet cilium: pod.initContainers.config.command: ["cilium-dbg","build-config"] -> ["sh","-ec",*'
    - 'DaemonSet cilium: pod.initContainers.config.args: (none) -> ["--source=config-map:kube-system/cilium-config,cilium-node-config:kube-system","--dest=/node-settings"]'
    - 'DaemonSet cilium: pod.initContainers.config.mounts.</node-settings|/tmp/cilium/config-map>: (none) -> *'
    - 'DaemonSet cilium-envoy: pod.containers.cilium-envoy.command: ["/usr/bin/cilium-envoy-starter"] -> ["sh","-ec",*'
    - 'DaemonSet cilium-envoy: pod.containers.cilium-envoy.args: ["--","-c *","--base-id 0","--log-level info"*] -> ["--","--base-id","0","--log-level","info"]'
    - 'DaemonSet cilium-envoy: pod.containers.cilium-envoy.mounts.</first-settings|/etc/cilium-envoy>: (none) -> *'
    - 'DaemonSet cilium-envoy: pod.containers.cilium-envoy.mounts./var/run/cilium/envoy: {"configMap":* -> (none)'

# The agent

- reason: Eyewall installs no Cluster Mesh, and `adopt` refuses a cluster that uses it.
  differences:
    - 'DaemonSet cilium: pod.containers.cilium-agent.<env.CILIUM_CLUSTERMESH_CONFIG|mounts./var/lib/cilium/clustermesh>: * -> (none)'

- reason: It is set only with a memory limit. Without one, the chart's value is the node's whole memory.
  differences:
    - 'DaemonSet cilium: pod.containers.cilium-agent.env.GOMEMLIMIT: * -> (none)'

- reason: The hook removes the rules of the AWS CNI, so `convert` sets cilium.removeAwsRules only on AWS.
  differences:
    - 'DaemonSet cilium: pod.containers.cilium-agent.lifecycle.postStart: * -> (none)'

- reason: The agent has the capabilities of the newest chart in every version. This one reads kernel symbols.
  minors: ["1.17", "1.18"]
  differences:
    - 'DaemonSet cilium: pod.containers.cilium-agent.securityContext.capabilities.add.SYSLOG: (none) -> true'

- reason: The CNI's folder does not belong to root on every node.
  differences:
    - 'DaemonSet cilium: pod.initContainers.<mount-cgroup|apply-sysctl-overwrites>.securityContext.capabilities.add.DAC_OVERRIDE: (none) -> true'
    - 'DaemonSet cilium: pod.initContainers.install-cni-binaries.securityContext.capabilities.add: (none) -> {"DAC_OVERRIDE":true}'

- reason: The same steps under both namings, in our own words. Copying the plugin depends on no other step.
  differences:
    - 'DaemonSet cilium: pod.initContainers.mount-cgroup.command: [*cilium-mount* -> ["bash","-ec",*cilium-mount*'
    - 'DaemonSet cilium: pod.initContainers.apply-sysctl-overwrites.command: [*cilium-sysctlfix* -> ["bash","-ec",*cilium-sysctlfix*'
    - 'DaemonSet cilium: pod.initContainers.mount-bpf-fs.command: * -> [*mount -t bpf bpf /sys/fs/bpf"]'
    - 'DaemonSet cilium: pod.initContainers.mount-bpf-fs.args: * -> (none)'
    - 'DaemonSet cilium: pod.initContainers.mount-bpf-fs.securityContext.allowPrivilegeEscalation: (none) -> true'
    - 'DaemonSet cilium: pod.initOrder: "config * install-cni-binaries" -> "config install-cni-binaries mount-cgroup apply-sysctl-overwrites mount-bpf-fs clean-cilium-state"'

- reason: Building the settings takes one capability, to mark its connection to the API server.
  minors: ["1.17", "1.18"]
  differences:
    - 'DaemonSet cilium: pod.initContainers.config.securityContext: (none) -> {"allowPrivilegeEscalation":false,"capabilities":{"add":{"NET_ADMIN":true},"drop":{"ALL":true}},"readOnlyRootFilesystem":true}'

- reason: Building the settings writes only to its volume.
  minors: ["1.19", "1.20"]
  differences:
    - 'DaemonSet cilium: pod.initContainers.config.securityContext.allowPrivilegeEscalation: (none) -> false'
    - 'DaemonSet cilium: pod.initContainers.config.securityContext.readOnlyRootFilesystem: (none) -> true'

# Envoy

- reason: Envoy talks only to its agent, and needs no call that the default seccomp profile denies.
  differences:
    - 'DaemonSet cilium-envoy: pod.automountServiceAccountToken: true -> false'
    - 'DaemonSet cilium-envoy: pod.containers.cilium-envoy.env.<CILIUM_K8S_NAMESPACE|K8S_NODE_NAME|KUBERNETES_SERVICE_HOST|KUBERNETES_SERVICE_PORT>: * -> (none)'
    - 'DaemonSet cilium-envoy: pod.securityContext.seccompProfile: (none) -> {"type":"RuntimeDefault"}'

- reason: >-
    Envoy takes the agent's selector and tolerations, and its host port keeps two pods off one node. It ignores the
    label cilium.io/no-schedule as the agent does, since an agent without Envoy drops layer 7 traffic.
  differences:
    - 'DaemonSet cilium-envoy: pod.affinity: {"nodeAffinity":*cilium.io/no-schedule* -> (none)'

- reason: The same port, by its number as in later charts.
  minors: ["1.17", "1.18"]
  differences:
    - 'Service cilium-envoy: spec.ports.envoy-metrics.targetPort: "envoy-metrics" -> 9964'

# The operator

- reason: Eyewall always writes the key.
  differences:
    - 'Deployment cilium-operator: pod.containers.cilium-operator.env.CILIUM_DEBUG.configMapKeyRef.optional: true -> (none)'

- reason: Agents wait for the operator, so it tolerates every taint that a new node or a controller may have.
  differences:
    - 'Deployment cilium-operator: pod.tolerations.<CriticalAddonsOnly|node-role.kubernetes.io/controller|node.cluster.x-k8s.io/uninitialized|node.kubernetes.io/network-unavailable> Exists: (none) -> true'

- reason: There may be no spare node for one more operator, so they are replaced one at a time.
  differences:
    - 'Deployment cilium-operator: spec.strategy.rollingUpdate.maxSurge: "25%" -> 0'
    - 'Deployment cilium-operator: spec.strategy.rollingUpdate.maxUnavailable: "50%" -> 1'

# Hubble Relay

- reason: Without Go's debugging agent, Relay needs no writable folder.
  differences:
    - 'ConfigMap hubble-relay-config: data.config.yaml.gops: true -> false'
    - 'ConfigMap hubble-relay-config: data.config.yaml.gops-port: "9893" -> (none)'

- reason: The same. These charts leave Relay's root writable.
  minors: ["1.17", "1.18", "1.19"]
  differences:
    - 'Deployment hubble-relay: pod.containers.hubble-relay.securityContext.readOnlyRootFilesystem: (none) -> true'

- reason: The same. This chart gives it a folder.
  minors: ["1.20"]
  differences:
    - 'Deployment hubble-relay: pod.containers.hubble-relay.mounts./tmp: {"emptyDir":{}} -> (none)'

- reason: The ConfigMap has no other key.
  differences:
    - 'Deployment hubble-relay: pod.containers.hubble-relay.mounts./etc/hubble-relay.configMap.items: * -> (none)'

- reason: The pod has the same profile.
  minors: ["1.18", "1.19", "1.20"]
  differences:
    - 'Deployment hubble-relay: pod.containers.hubble-relay.securityContext.seccompProfile: {"type":"RuntimeDefault"} -> (none)'

- reason: Relay has three minutes to start, since a kubelet may give an agent its certificate late.
  differences:
    - 'Deployment hubble-relay: pod.containers.hubble-relay.<startupProbe|livenessProbe>.initialDelaySeconds: 10 -> (none)'
    - 'Deployment hubble-relay: pod.containers.hubble-relay.startupProbe.failureThreshold: 20 -> 60'
    - 'Deployment hubble-relay: pod.containers.hubble-relay.startupProbe.timeoutSeconds: 1 -> 3'

- reason: The old Relay serves until the new one is ready.
  differences:
    - 'Deployment hubble-relay: spec.strategy.rollingUpdate.maxSurge: "25%" -> 1'
    - 'Deployment hubble-relay: spec.strategy.rollingUpdate.maxUnavailable: 1 -> 0'

# Older charts

- reason: Pods are as in the later charts.
  minors: ["1.17"]
  differences:
    - 'DaemonSet cilium: pod.annotations.kubectl.kubernetes.io/default-container: (none) -> "cilium-agent"'
    - 'DaemonSet cilium: pod.containers.cilium-agent.startupProbe.failureThreshold: 105 -> 300'
    - 'Deployment cilium-operator: pod.containers.cilium-operator.securityContext: (none) -> {"allowPrivilegeEscalation":false,"capabilities":{"drop":{"ALL":true}}}'
    - 'Deployment <cilium-operator|hubble-relay>: pod.securityContext.seccompProfile: (none) -> {"type":"RuntimeDefault"}'
    - 'Deployment cilium-operator: pod.tolerations.<node-role.kubernetes.io/control-plane|node-role.kubernetes.io/master|node.cilium.io/agent-not-ready|node.cloudprovider.kubernetes.io/uninitialized|node.kubernetes.io/not-ready> Exists: (none) -> true'
    - 'Deployment hubble-relay: pod.containers.hubble-relay.securityContext.allowPrivilegeEscalation: (none) -> false'

# Rights

- reason: The agent reads only its own ConfigMap. The operator changes none, and updates only its own Lease.
  differences:
    - 'Rights of cilium: configmaps in kube-system: get list watch -> (none)'
    - 'Rights of cilium-operator: configmaps named cilium-config: patch -> (none)'
    - 'Rights of cilium-operator: leases.coordination.k8s.io: get update -> (none)'

- reason: Roles change before pods do, so each also holds what the minors before and after need.
  minors: ["1.18"]
  differences:
    - 'Rights of cilium-operator: ciliumendpointslices.cilium.io: (none) -> deletecollection'
    - 'Rights of cilium-operator: customresourcedefinitions.apiextensions.k8s.io named ciliumexternalworkloads.cilium.io: (none) -> update'

- reason: The same.
  minors: ["1.17"]
  differences:
    - 'Rights of cilium: secrets: (none) -> get'
    - 'Rights of cilium-operator: customresourcedefinitions.apiextensions.k8s.io named ciliumgatewayclassconfigs.cilium.io: (none) -> update'

- reason: The same.
  minors: ["1.19"]
  differences:
    - 'Rights of cilium-operator: cilium<bgpclusterconfigs|bgpnodeconfigoverrides|cidrgroups>.cilium.io: (none) -> create delete *'
    - 'Rights of <cilium|cilium-operator>: ciliumdatapathplugins.cilium.io: (none) -> *list watch'
    - 'Rights of cilium-operator: customresourcedefinitions.apiextensions.k8s.io named cilium<bgppeeringpolicies|datapathplugins>.cilium.io: (none) -> update'
    - 'Rights of cilium-operator: customresourcedefinitions/status.apiextensions.k8s.io named cilium*.cilium.io: (none) -> update'

- reason: The same.
  minors: ["1.20"]
  differences:
    - 'Rights of <cilium|cilium-operator>: endpoints: (none) -> get list watch'

- reason: The operator may update each of Cilium's CRDs, so it may update their status too. The chart lists only BGP's.
  minors: ["1.20"]
  differences:
    - 'Rights of cilium-operator: customresourcedefinitions/status.apiextensions.k8s.io named cilium*.cilium.io: (none) -> update'

- reason: Eyewall installs no ztunnel, and `adopt` refuses a cluster that uses it.
  minors: ["1.19", "1.20"]
  differences:
    - '<Role|RoleBinding> cilium-operator-ztunnel: object: exists -> (none)'
    - 'Rights of cilium-operator: daemonsets.apps in kube-system: create delete get list watch -> (none)'

- reason: The same.
  minors: ["1.20"]
  differences:
    - 'Rights of cilium-operator: <serviceaccounts|serviceaccounts in kube-system>: get list watch -> (none)'
