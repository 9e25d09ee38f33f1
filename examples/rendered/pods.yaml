# Written by `make generate` from ../pods.yaml.
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
  name: cilium-secrets
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-envoy
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-operator
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-service-map-monitor
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: coredns
  namespace: kube-system
---
apiVersion: v1
automountServiceAccountToken: false
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: hubble-relay
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: kube-proxy
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: service-name-resolution-detector
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
  name: cilium
rules:
- apiGroups:
  - ''
  resources:
  - namespaces
  - nodes
  - pods
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - services
  - endpoints
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - networking.k8s.io
  resources:
  - networkpolicies
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cilium.io
  resources:
  - ciliumbgpadvertisements
  - ciliumbgpnodeconfigs
  - ciliumbgppeerconfigs
  - ciliumbgppeeringpolicies
  - ciliumcidrgroups
  - ciliumclusterwideenvoyconfigs
  - ciliumclusterwidenetworkpolicies
  - ciliumegressgatewaypolicies
  - ciliumendpoints
  - ciliumendpointslices
  - ciliumenvoyconfigs
  - ciliumidentities
  - ciliuml2announcementpolicies
  - ciliumloadbalancerippools
  - ciliumlocalredirectpolicies
  - ciliumnetworkpolicies
  - ciliumnodeconfigs
  - ciliumnodes
  - ciliumpodippools
  verbs:
  - list
  - watch
- apiGroups:
  - cilium.io
  resources:
  - ciliumidentities
  verbs:
  - create
  - update
- apiGroups:
  - cilium.io
  resources:
  - ciliumendpoints
  verbs:
  - create
  - get
  - patch
  - delete
- apiGroups:
  - cilium.io
  resources:
  - ciliumnodes
  verbs:
  - create
  - get
  - update
- apiGroups:
  - cilium.io
  resources:
  - ciliumnodes/status
  verbs:
  - get
  - update
- apiGroups:
  - cilium.io
  resources:
  - ciliumendpoints/status
  - ciliuml2announcementpolicies/status
  - ciliumbgpnodeconfigs/status
  verbs:
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
  name: cilium-operator
rules:
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - get
  - list
  - watch
  - delete
- apiGroups:
  - ''
  resources:
  - nodes
  verbs:
  - list
  - watch
  - patch
- apiGroups:
  - ''
  resources:
  - nodes/status
  verbs:
  - patch
- apiGroups:
  - ''
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - services
  - endpoints
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - services/status
  verbs:
  - update
  - patch
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
  - list
  - watch
  - create
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - ciliumbgpadvertisements.cilium.io
  - ciliumbgpclusterconfigs.cilium.io
  - ciliumbgpnodeconfigoverrides.cilium.io
  - ciliumbgpnodeconfigs.cilium.io
  - ciliumbgppeerconfigs.cilium.io
  - ciliumbgppeeringpolicies.cilium.io
  - ciliumcidrgroups.cilium.io
  - ciliumclusterwideenvoyconfigs.cilium.io
  - ciliumclusterwidenetworkpolicies.cilium.io
  - ciliumegressgatewaypolicies.cilium.io
  - ciliumendpoints.cilium.io
  - ciliumendpointslices.cilium.io
  - ciliumenvoyconfigs.cilium.io
  - ciliumgatewayclassconfigs.cilium.io
  - ciliumidentities.cilium.io
  - ciliuml2announcementpolicies.cilium.io
  - ciliumloadbalancerippools.cilium.io
  - ciliumlocalredirectpolicies.cilium.io
  - ciliumnetworkpolicies.cilium.io
  - ciliumnodeconfigs.cilium.io
  - ciliumnodes.cilium.io
  - ciliumpodippools.cilium.io
  resources:
  - customresourcedefinitions
  verbs:
  - update
- apiGroups:
  - cilium.io
  resources:
  - ciliumnetworkpolicies
  - ciliumclusterwidenetworkpolicies
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - deletecollection
- apiGroups:
  - cilium.io
  resources:
  - ciliumnetworkpolicies/status
  - ciliumclusterwidenetworkpolicies/status
  verbs:
  - update
  - patch
- apiGroups:
  - cilium.io
  resources:
  - ciliumendpoints
  verbs:
  - list
  - watch
  - delete
- apiGroups:
  - cilium.io
  resources:
  - ciliumidentities
  verbs:
  - list
  - watch
  - update
  - delete
- apiGroups:
  - cilium.io
  resources:
  - ciliumnodes
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - cilium.io
  resources:
  - ciliumnodes/status
  - ciliumbgpclusterconfigs/status
  - ciliumbgppeerconfigs/status
  verbs:
  - update
- apiGroups:
  - cilium.io
  resources:
  - ciliumendpointslices
  - ciliumenvoyconfigs
  - ciliumbgppeerconfigs
  - ciliumbgpadvertisements
  - ciliumbgpnodeconfigs
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - cilium.io
  resources:
  - ciliumloadbalancerippools
  - ciliumbgppeeringpolicies
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cilium.io
  resources:
  - ciliumbgpclusterconfigs
  - ciliumbgpnodeconfigoverrides
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cilium.io
  resources:
  - ciliumpodippools
  verbs:
  - get
  - list
  - watch
  - create
- apiGroups:
  - cilium.io
  resources:
  - ciliumloadbalancerippools/status
  verbs:
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - cilium-operator-resource-lock
  resources:
  - leases
  verbs:
  - get
  - update
- apiGroups:
  - ''
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cilium.io
  resources:
  - ciliumendpointslices
  verbs:
  - deletecollection
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - ciliumexternalworkloads.cilium.io
  resources:
  - customresourcedefinitions
  verbs:
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-service-map-monitor
rules:
- apiGroups:
  - discovery.k8s.io
  resourceNames:
  - kubernetes
  resources:
  - endpointslices
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: service-name-resolution-detector
rules:
- apiGroups:
  - ''
  resources:
  - nodes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - nodes/status
  verbs:
  - patch
- apiGroups:
  - discovery.k8s.io
  resourceNames:
  - kubernetes
  resources:
  - endpointslices
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: system:coredns
rules:
- apiGroups:
  - ''
  resources:
  - endpoints
  - namespaces
  - pods
  - services
  verbs:
  - list
  - watch
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
  name: cilium
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cilium
subjects:
- kind: ServiceAccount
  name: cilium
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
  name: cilium-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cilium-operator
subjects:
- kind: ServiceAccount
  name: cilium-operator
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-service-map-monitor
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cilium-service-map-monitor
subjects:
- kind: ServiceAccount
  name: cilium-service-map-monitor
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: kubeadm:node-proxier
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:node-proxier
subjects:
- kind: ServiceAccount
  name: kube-proxy
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: service-name-resolution-detector
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: service-name-resolution-detector
subjects:
- kind: ServiceAccount
  name: service-name-resolution-detector
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: system:coredns
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:coredns
subjects:
- kind: ServiceAccount
  name: coredns
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
  name: cilium-config-agent
  namespace: kube-system
rules:
- apiGroups:
  - ''
  resourceNames:
  - cilium-config
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
  name: cilium-operator-tlsinterception-secrets
  namespace: cilium-secrets
rules:
- apiGroups:
  - ''
  resources:
  - secrets
  verbs:
  - create
  - update
  - patch
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-service-map-monitor
  namespace: kube-system
rules:
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - patch
- apiGroups:
  - ''
  resources:
  - pods/exec
  verbs:
  - create
  - get
- apiGroups:
  - ''
  resources:
  - services
  verbs:
  - list
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
  name: cilium-tlsinterception-secrets
  namespace: cilium-secrets
rules:
- apiGroups:
  - ''
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: kube-proxy
  namespace: kube-system
rules:
- apiGroups:
  - ''
  resourceNames:
  - kube-proxy
  resources:
  - configmaps
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: service-name-resolution-detector
  namespace: kube-system
rules:
- apiGroups:
  - ''
  resourceNames:
  - kube-dns
  resources:
  - services
  verbs:
  - get
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - list
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - cluster-problem-detector-coredns-detector
  resources:
  - leases
  verbs:
  - update
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
  name: cilium-config-agent
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cilium-config-agent
subjects:
- kind: ServiceAccount
  name: cilium
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
  name: cilium-operator-tlsinterception-secrets
  namespace: cilium-secrets
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cilium-operator-tlsinterception-secrets
subjects:
- kind: ServiceAccount
  name: cilium-operator
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-service-map-monitor
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cilium-service-map-monitor
subjects:
- kind: ServiceAccount
  name: cilium-service-map-monitor
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
  name: cilium-tlsinterception-secrets
  namespace: cilium-secrets
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cilium-tlsinterception-secrets
subjects:
- kind: ServiceAccount
  name: cilium
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: kube-proxy
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kube-proxy
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: system:bootstrappers:kubeadm:default-node-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: service-name-resolution-detector
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: service-name-resolution-detector
subjects:
- kind: ServiceAccount
  name: service-name-resolution-detector
  namespace: kube-system
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-ca
  namespace: kube-system
stringData:
  ca.crt: '[secret]'
  ca.key: '[secret]'
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: hubble-relay-client-certs
  namespace: kube-system
stringData:
  ca.crt: '[secret]'
  tls.crt: '[secret]'
  tls.key: '[secret]'
type: kubernetes.io/tls
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: hubble-server-certs
  namespace: kube-system
stringData:
  ca.crt: '[secret]'
  tls.crt: '[secret]'
  tls.key: '[secret]'
type: kubernetes.io/tls
---
apiVersion: v1
data:
  agent-health-port: '9879'
  auto-direct-node-routes: 'false'
  bpf-lb-algorithm: random
  bpf-lb-external-clusterip: 'false'
  bpf-lb-map-max: '65536'
  bpf-lb-mode: snat
  bpf-lb-sock: 'true'
  bpf-map-dynamic-size-ratio: '0.0025'
  bpf-policy-map-max: '16384'
  cgroup-root: /run/cilium/cgroupv2
  cilium-endpoint-gc-interval: 5m0s
  cilium-pod-labels: k8s-app=cilium
  cluster-id: '0'
  cluster-name: default
  cluster-pool-ipv4-cidr: 10.20.0.0/14
  cluster-pool-ipv4-mask-size: '24'
  cni-exclusive: 'true'
  cni-log-file: /var/run/cilium/cilium-cni.log
  debug: 'false'
  dnsproxy-enable-transparent-mode: 'true'
  enable-bpf-clock-probe: 'false'
  enable-bpf-masquerade: 'true'
  enable-endpoint-health-checking: 'true'
  enable-external-ips: 'true'
  enable-health-check-nodeport: 'false'
  enable-health-checking: 'true'
  enable-host-port: 'true'
  enable-hubble: 'true'
  enable-ipv4: 'true'
  enable-ipv4-masquerade: 'true'
  enable-ipv6: 'false'
  enable-ipv6-masquerade: 'false'
  enable-k8s-networkpolicy: 'true'
  enable-l2-neigh-discovery: 'false'
  enable-l7-proxy: 'true'
  enable-metrics: 'true'
  enable-node-port: 'true'
  enable-policy: default
  enable-policy-secrets-sync: 'true'
  enable-session-affinity: 'true'
  enable-source-ip-verification: 'true'
  enable-well-known-identities: 'false'
  enable-xt-socket-fallback: 'true'
  external-envoy-proxy: 'true'
  hubble-disable-tls: 'false'
  hubble-listen-address: :4244
  hubble-metrics: dns drop tcp flow port-distribution icmp httpV2
  hubble-metrics-server: :9965
  hubble-socket-path: /var/run/cilium/hubble.sock
  hubble-tls-cert-file: /var/lib/cilium/tls/hubble/server.crt
  hubble-tls-client-ca-files: /var/lib/cilium/tls/hubble/client-ca.crt
  hubble-tls-key-file: /var/lib/cilium/tls/hubble/server.key
  identity-allocation-mode: crd
  install-iptables-rules: 'true'
  ipam: cluster-pool
  kube-proxy-replacement: 'false'
  monitor-aggregation: medium
  monitor-aggregation-flags: all
  monitor-aggregation-interval: 5s
  nodes-gc-interval: 5m0s
  operator-api-serve-addr: 127.0.0.1:9234
  operator-prometheus-serve-addr: :9963
  policy-secrets-namespace: cilium-secrets
  policy-secrets-only-from-secrets-namespace: 'true'
  preallocate-bpf-maps: 'false'
  prometheus-serve-addr: :9962
  remove-cilium-node-taints: 'true'
  routing-mode: tunnel
  set-cilium-is-up-condition: 'true'
  set-cilium-node-taints: 'true'
  tunnel-port: '8472'
  tunnel-protocol: vxlan
  write-cni-conf-when-ready: /host/etc/cni/net.d/05-cilium.conflist
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-config
  namespace: kube-system
---
apiVersion: v1
data:
  bootstrap-config.json: |
    {
     "node": {
      "id": "host~127.0.0.1~no-id~localdomain",
      "cluster": "ingress-cluster"
     },
     "admin": {
      "address": {
       "pipe": {
        "path": "/var/run/cilium/envoy/sockets/admin.sock",
        "mode": 432
       }
      }
     },
     "applicationLogConfig": {
      "logFormat": {
       "textFormat": "[%Y-%m-%d %T.%e][%t][%l][%n] [%g:%#] %v"
      }
     },
     "bootstrapExtensions": [
      {
       "name": "envoy.bootstrap.internal_listener",
       "typedConfig": {
        "@type": "type.googleapis.com/envoy.extensions.bootstrap.internal_listener.v3.InternalListener"
       }
      }
     ],
     "overloadManager": {
      "resourceMonitors": [
       {
        "name": "envoy.resource_monitors.global_downstream_max_connections",
        "typedConfig": {
         "@type": "type.googleapis.com/envoy.extensions.resource_monitors.downstream_connections.v3.DownstreamConnectionsConfig",
         "maxActiveDownstreamConnections": "50000"
        }
       }
      ]
     },
     "staticResources": {
      "listeners": [
       {
        "name": "envoy-prometheus-metrics-listener",
        "address": {
         "socketAddress": {
          "address": "0.0.0.0",
          "portValue": 9964
         }
        },
        "filterChains": [
         {
          "filters": [
           {
            "name": "envoy.filters.network.http_connection_manager",
            "typedConfig": {
             "@type": "type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager",
             "statPrefix": "envoy-prometheus-metrics-listener",
             "routeConfig": {
              "virtualHosts": [
               {
                "name": "prometheus_metrics_route",
                "domains": [
                 "*"
                ],
                "routes": [
                 {
                  "name": "prometheus_metrics_route",
                  "match": {
                   "prefix": "/metrics"
                  },
                  "route": {
                   "cluster": "/envoy-admin",
                   "prefixRewrite": "/stats/prometheus"
                  }
                 }
                ]
               }
              ]
             },
             "httpFilters": [
              {
               "name": "envoy.filters.http.router",
               "typedConfig": {
                "@type": "type.googleapis.com/envoy.extensions.filters.http.router.v3.Router"
               }
              }
             ],
             "internalAddressConfig": {
              "cidrRanges": [
               {
                "addressPrefix": "10.0.0.0",
                "prefixLen": 8
               },
               {
                "addressPrefix": "172.16.0.0",
                "prefixLen": 12
               },
               {
                "addressPrefix": "192.168.0.0",
                "prefixLen": 16
               },
               {
                "addressPrefix": "127.0.0.1",
                "prefixLen": 32
               }
              ]
             },
             "streamIdleTimeout": "300s"
            }
           }
          ]
         }
        ]
       },
       {
        "name": "envoy-health-listener",
        "address": {
         "socketAddress": {
          "address": "127.0.0.1",
          "portValue": 9878
         }
        },
        "filterChains": [
         {
          "filters": [
           {
            "name": "envoy.filters.network.http_connection_manager",
            "typedConfig": {
             "@type": "type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager",
             "statPrefix": "envoy-health-listener",
             "routeConfig": {
              "virtualHosts": [
               {
                "name": "health",
                "domains": [
                 "*"
                ],
                "routes": [
                 {
                  "name": "health",
                  "match": {
                   "prefix": "/healthz"
                  },
                  "route": {
                   "cluster": "/envoy-admin",
                   "prefixRewrite": "/ready"
                  }
                 }
                ]
               }
              ]
             },
             "httpFilters": [
              {
               "name": "envoy.filters.http.router",
               "typedConfig": {
                "@type": "type.googleapis.com/envoy.extensions.filters.http.router.v3.Router"
               }
              }
             ],
             "internalAddressConfig": {
              "cidrRanges": [
               {
                "addressPrefix": "10.0.0.0",
                "prefixLen": 8
               },
               {
                "addressPrefix": "172.16.0.0",
                "prefixLen": 12
               },
               {
                "addressPrefix": "192.168.0.0",
                "prefixLen": 16
               },
               {
                "addressPrefix": "127.0.0.1",
                "prefixLen": 32
               }
              ]
             },
             "streamIdleTimeout": "300s"
            }
           }
          ]
         }
        ]
       }
      ],
      "clusters": [
       {
        "name": "ingress-cluster",
        "type": "ORIGINAL_DST",
        "lbPolicy": "CLUSTER_PROVIDED",
        "connectTimeout": "2s",
        "cleanupInterval": "2.500s",
        "typedExtensionProtocolOptions": {
         "envoy.extensions.upstreams.http.v3.HttpProtocolOptions": {
          "@type": "type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions",
          "commonHttpProtocolOptions": {
           "idleTimeout": "60s",
           "maxConnectionDuration": "0s",
           "maxRequestsPerConnection": 0
          },
          "useDownstreamProtocolConfig": {}
         }
        },
        "circuitBreakers": {
         "thresholds": [
          {
           "maxRetries": 128
          }
         ]
        }
       },
       {
        "name": "egress-cluster-tls",
        "type": "ORIGINAL_DST",
        "lbPolicy": "CLUSTER_PROVIDED",
        "connectTimeout": "2s",
        "cleanupInterval": "2.500s",
        "transportSocket": {
         "name": "cilium.tls_wrapper",
         "typedConfig": {
          "@type": "type.googleapis.com/cilium.UpstreamTlsWrapperContext"
         }
        },
        "typedExtensionProtocolOptions": {
         "envoy.extensions.upstreams.http.v3.HttpProtocolOptions": {
          "@type": "type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions",
          "commonHttpProtocolOptions": {
           "idleTimeout": "60s",
           "maxConnectionDuration": "0s",
           "maxRequestsPerConnection": 0
          },
          "useDownstreamProtocolConfig": {},
          "upstreamHttpProtocolOptions": {}
         }
        },
        "circuitBreakers": {
         "thresholds": [
          {
           "maxRetries": 128
          }
         ]
        }
       },
       {
        "name": "egress-cluster",
        "type": "ORIGINAL_DST",
        "lbPolicy": "CLUSTER_PROVIDED",
        "connectTimeout": "2s",
        "cleanupInterval": "2.500s",
        "typedExtensionProtocolOptions": {
         "envoy.extensions.upstreams.http.v3.HttpProtocolOptions": {
          "@type": "type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions",
          "commonHttpProtocolOptions": {
           "idleTimeout": "60s",
           "maxConnectionDuration": "0s",
           "maxRequestsPerConnection": 0
          },
          "useDownstreamProtocolConfig": {}
         }
        },
        "circuitBreakers": {
         "thresholds": [
          {
           "maxRetries": 128
          }
         ]
        }
       },
       {
        "name": "ingress-cluster-tls",
        "type": "ORIGINAL_DST",
        "lbPolicy": "CLUSTER_PROVIDED",
        "connectTimeout": "2s",
        "cleanupInterval": "2.500s",
        "transportSocket": {
         "name": "cilium.tls_wrapper",
         "typedConfig": {
          "@type": "type.googleapis.com/cilium.UpstreamTlsWrapperContext"
         }
        },
        "typedExtensionProtocolOptions": {
         "envoy.extensions.upstreams.http.v3.HttpProtocolOptions": {
          "@type": "type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions",
          "commonHttpProtocolOptions": {
           "idleTimeout": "60s",
           "maxConnectionDuration": "0s",
           "maxRequestsPerConnection": 0
          },
          "useDownstreamProtocolConfig": {},
          "upstreamHttpProtocolOptions": {}
         }
        },
        "circuitBreakers": {
         "thresholds": [
          {
           "maxRetries": 128
          }
         ]
        }
       },
       {
        "name": "xds-grpc-cilium",
        "type": "STATIC",
        "connectTimeout": "2s",
        "loadAssignment": {
         "clusterName": "xds-grpc-cilium",
         "endpoints": [
          {
           "lbEndpoints": [
            {
             "endpoint": {
              "address": {
               "pipe": {
                "path": "/var/run/cilium/envoy/sockets/xds.sock"
               }
              }
             }
            }
           ]
          }
         ]
        },
        "typedExtensionProtocolOptions": {
         "envoy.extensions.upstreams.http.v3.HttpProtocolOptions": {
          "@type": "type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions",
          "explicitHttpConfig": {
           "http2ProtocolOptions": {}
          }
         }
        }
       },
       {
        "name": "/envoy-admin",
        "type": "STATIC",
        "connectTimeout": "2s",
        "loadAssignment": {
         "clusterName": "/envoy-admin",
         "endpoints": [
          {
           "lbEndpoints": [
            {
             "endpoint": {
              "address": {
               "pipe": {
                "path": "/var/run/cilium/envoy/sockets/admin.sock"
               }
              }
             }
            }
           ]
          }
         ]
        }
       }
      ]
     },
     "dynamicResources": {
      "ldsConfig": {
       "initialFetchTimeout": "30s",
       "resourceApiVersion": "V3",
       "apiConfigSource": {
        "apiType": "GRPC",
        "transportApiVersion": "V3",
        "grpcServices": [
         {
          "envoyGrpc": {
           "clusterName": "xds-grpc-cilium"
          }
         }
        ],
        "setNodeOnFirstMessageOnly": true
       }
      },
      "cdsConfig": {
       "initialFetchTimeout": "30s",
       "resourceApiVersion": "V3",
       "apiConfigSource": {
        "apiType": "GRPC",
        "transportApiVersion": "V3",
        "grpcServices": [
         {
          "envoyGrpc": {
           "clusterName": "xds-grpc-cilium"
          }
         }
        ],
        "setNodeOnFirstMessageOnly": true
       }
      }
     }
    }
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-envoy-config
  namespace: kube-system
---
apiVersion: v1
binaryData:
  code.json.bz2: '[the monitor''s code]'
data:
  launcher.py: |
    """Starts a monitor from the archive beside this file. Modules load from memory, so nothing is installed or written."""

    import bz2
    import importlib
    import json
    import sys
    from importlib.machinery import ModuleSpec
    from pathlib import Path
    from types import ModuleType


    class ArchiveImporter:
        def __init__(self, sources: dict[str, str]) -> None:
            self._sources = sources

        def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
            stem = name.replace(".", "/")
            for file in (f"{stem}/__init__.py", f"{stem}.py"):
                if file in self._sources:
                    return ModuleSpec(name, self, origin=file, is_package=file.endswith("/__init__.py"))  # type: ignore[arg-type]
            return None

        def create_module(self, spec: ModuleSpec) -> None:
            return None

        def exec_module(self, module: ModuleType) -> None:
            assert module.__spec__ and module.__spec__.origin
            file = module.__spec__.origin
            exec(compile(self._sources[file], file, "exec", dont_inherit=True), module.__dict__)

        def get_source(self, name: str) -> str | None:
            """Lets tracebacks show their lines."""
            spec = self.find_spec(name)
            return self._sources[spec.origin] if spec and spec.origin else None


    if __name__ == "__main__":
        archive = json.loads(bz2.decompress(Path(__file__).with_name("code.json.bz2").read_bytes()))
        sys.meta_path.insert(0, ArchiveImporter(archive["sources"]))
        importlib.import_module(archive["entry"]).main()
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-service-map-monitor
  namespace: kube-system
---
apiVersion: v1
data:
  Corefile: |
    .:53 {
        errors
        health :8080 {
            lameduck 5s
        }
        ready :8181
        log . {
            class error
        }
        kubernetes cluster.local in-addr.arpa ip6.arpa {
            pods insecure
            fallthrough in-addr.arpa ip6.arpa
        }
        prometheus :9153
        forward . /etc/resolv.conf
        loop
        cache 30
        loadbalance
    }
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: coredns
  namespace: kube-system
---
apiVersion: v1
data:
  Corefile: |
    .:53 {
        errors
        health :8080 {
            lameduck 5s
        }
        ready :8181
        log . {
            class error
        }
        kubernetes cluster.local in-addr.arpa ip6.arpa {
            pods insecure
            fallthrough in-addr.arpa ip6.arpa
        }
        prometheus :9153
        forward . /etc/resolv.conf
        loop
        cache 30
        loadbalance
    }
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: eyewall-coredns
  namespace: kube-system
---
apiVersion: v1
data:
  details.json: |
    {
     "format": 1,
     "probes": {
      "image": "docker.io/library/python:3.13.7-slim",
      "pullSecrets": [],
      "steps": [
       "new-pod",
       "small-packets",
       "large-packets",
       "new-service",
       "apiserver",
       "cluster-dns",
       "outside-dns"
      ],
      "clusterDomain": "cluster.local",
      "outsideName": null,
      "stubZones": [],
      "usesCilium": true
     },
     "fingerprints": {
      "apiserver.host": "81fe2ef1",
      "cilium.agent.extraArgs": "5110b630",
      "cilium.agent.extraEnv": "99f26b77",
      "cilium.agent.extraHostPathMounts": "22999c6a",
      "cilium.agent.podAnnotations.example.com/log-parser": "b6c2af59",
      "cilium.agent.podLabels.example.com/cost-centre": "c7bc9d40",
      "cilium.envoy.extraArgs": "5e71d317",
      "cilium.hubble.relay.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms": "7b9d3c83",
      "cilium.hubble.relay.affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution": "da53808e",
      "cilium.hubble.relay.annotations.example.com/runbook": "453f6d0a",
      "cilium.hubble.relay.enable": "b5bea41b",
      "cilium.hubble.relay.extraArgs": "c3e75b60",
      "cilium.hubble.relay.extraVolumeMounts": "02f10a47",
      "cilium.hubble.relay.extraVolumes": "f915ee6a",
      "cilium.operator.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution": "e12bd5a5",
      "cilium.operator.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution": "560332a5",
      "cilium.operator.dnsPolicy": "3cb9430b",
      "cilium.operator.extraEnv": "58ac3b78",
      "cilium.operator.extraVolumeMounts": "db12db41",
      "cilium.operator.extraVolumes": "6bfffd22",
      "cilium.operator.imagePullSecrets": "18889eee",
      "cilium.operator.priorityClassName": "caaff380",
      "cilium.operatorDisruptionBudget": "b5bea41b",
      "commonLabels.example.com/owner": "57b8970d",
      "coredns.extraVolumeMounts": "95e8bcd6",
      "coredns.extraVolumes": "2334329a",
      "coredns.serviceName": "9fd45c17",
      "coredns.topologySpreadConstraints": "1533b00e",
      "kubeProxy.extraArgs": "7f682ffd",
      "kubeProxy.extraVolumeMounts": "82a54b21",
      "kubeProxy.extraVolumes": "6d2579b9",
      "kubernetesVersion": "9185795d",
      "naming": "9789043d"
     }
    }
  settings.json: |
    {
     "format": 1,
     "origins": {
      "cilium.kubeProxyReplacement": "kubeProxy",
      "cilium.nodeMaskSizeIpv6": "podCidr",
      "cilium.tunnelPort": "cilium.tunnelProtocol",
      "coredns.serviceIp": "serviceCidr",
      "images.coredns": "default"
     },
     "sources": {
      "Cilium's ConfigMap": "sha256:b2275d46",
      "Envoy's AppArmor profile": "sha256:60a33e6c",
      "Envoy's bootstrap and arguments": "sha256:74c76900",
      "Envoy's placement": "sha256:899a4283",
      "images.ciliumAgent": "sha256:9b66104c",
      "images.ciliumEnvoy": "sha256:4432a4ad",
      "images.ciliumOperator": "sha256:4b558b2b",
      "images.coredns": "sha256:20898815",
      "images.hubbleRelay": "sha256:057ccba7",
      "images.kubeProxy": "sha256:2a95f8e3",
      "images.python": "sha256:27abde9b",
      "the API server's endpoint": "sha256:e9563065",
      "the agents' AppArmor profile": "sha256:60a33e6c"
     },
     "values": {
      "apiserver.configMaps": "ours",
      "bootstrap.enable": "false",
      "cilium.bgpControlPlane": "false",
      "cilium.clusterId": "0",
      "cilium.devices": "detected",
      "cilium.encryption": "off",
      "cilium.extraConfig.cni-chaining-mode": "none",
      "cilium.extraConfig.datapath-mode": "veth",
      "cilium.extraConfig.enable-bbr": "false",
      "cilium.extraConfig.enable-bpf-clock-probe": "false",
      "cilium.extraConfig.enable-ipsec": "false",
      "cilium.extraConfig.enable-ipv4-big-tcp": "false",
      "cilium.extraConfig.enable-ipv6-big-tcp": "false",
      "cilium.extraConfig.identity-allocation-mode": "crd",
      "cilium.extraConfig.ipv4-range": "auto",
      "cilium.extraConfig.ipv6-range": "auto",
      "cilium.extraConfig.max-connected-clusters": "255",
      "cilium.extraConfig.restore": "true",
      "cilium.extraConfig.underlay-protocol": "ipv4",
      "cilium.ipPools": "",
      "cilium.ipam": "cluster-pool",
      "cilium.kubeProxyReplacement": "hybrid",
      "cilium.l2Announcements.enable": "false",
      "cilium.loadBalancer.algorithm": "random",
      "cilium.loadBalancer.mode": "snat",
      "cilium.masquerade": "bpf",
      "cilium.mtu": "detected",
      "cilium.naming": "upstream",
      "cilium.nodeMaskSize": "24",
      "cilium.routingMode": "tunnel",
      "cilium.socketLbHostNamespaceOnly": "false",
      "cilium.tunnelPort": "8472",
      "cilium.tunnelProtocol": "vxlan",
      "cilium.version": "1.18.17",
      "clusterDomainSuffix": "cluster.local",
      "clusterName": "default",
      "coredns": "ours",
      "coredns.naming": "upstream",
      "coredns.serviceIp": "10.3.0.10",
      "coredns.serviceName": "kube-dns",
      "images.coredns": "coredns:v1.13.1",
      "kubeProxy": "ours",
      "kubeProxy.mode": "iptables",
      "kubeProxy.naming": "upstream",
      "kubernetesVersion": "1.33.5",
      "networking": "cilium",
      "podCidr": "10.20.0.0/14",
      "protect": "none",
      "serviceCidr": "10.3.0.0/16"
     },
     "workloads": [
      "kubeProxy",
      "cilium.operator",
      "cilium.agent",
      "cilium.envoy",
      "coredns",
      "cilium.hubble.relay",
      "monitors.serviceMap",
      "monitors.dns"
     ],
     "written": {
      "defaults": {
       "cilium.agent.extraArgs": "",
       "cilium.agent.extraEnv": "",
       "cilium.agent.extraHostPathMounts": "",
       "cilium.agent.podAnnotations": "",
       "cilium.agent.podLabels": "",
       "cilium.envoy.extraArgs": "",
       "cilium.hubble.relay.annotations": "",
       "cilium.hubble.relay.enable": "false",
       "cilium.hubble.relay.extraArgs": "",
       "cilium.hubble.relay.extraVolumeMounts": "",
       "cilium.hubble.relay.extraVolumes": "",
       "cilium.operator.extraEnv": "",
       "cilium.operator.extraVolumeMounts": "",
       "cilium.operator.extraVolumes": "",
       "cilium.operator.imagePullSecrets": "",
       "cilium.operatorDisruptionBudget": "false",
       "commonLabels": "",
       "coredns.extraVolumeMounts": "",
       "coredns.extraVolumes": "",
       "coredns.serviceName": "coredns",
       "coredns.topologySpreadConstraints": "",
       "kubeProxy.extraArgs": "",
       "kubeProxy.extraVolumeMounts": "",
       "kubeProxy.extraVolumes": "",
       "kubernetesVersion": "1.36.2",
       "naming": "typhoon"
      },
      "values": {
       "apiserver.host": "192.0.2.10",
       "cilium.agent.extraArgs": "--log-opt=format=json",
       "cilium.agent.extraEnv": "sha256:eb214d02",
       "cilium.agent.extraHostPathMounts": "{hostPath=/var/log/hubble hostPathType=DirectoryOrCreate mountPath=/var/log/hubble mountPropagation=HostToContainer name=flow-logs readOnly=false}",
       "cilium.agent.podAnnotations": "example.com/log-parser=logfmt",
       "cilium.agent.podLabels": "example.com/cost-centre=platform",
       "cilium.envoy.extraArgs": "--concurrency 2",
       "cilium.hubble.relay.affinity": "nodeAffinity={requiredDuringSchedulingIgnoredDuringExecution={nodeSelectorTerms={matchExpressions={key=example.com/compute operator=NotIn values=virtual} matchFields={key=metadata.name operator=NotIn values=appliance-1}}}},podAffinity={preferredDuringSchedulingIgnoredDuringExecution={podAffinityTerm={labelSelector={matchExpressions={key=app operator=In values=flow-collector}} mismatchLabelKeys=example.com/tenant namespaceSelector={matchLabels={example.com/purpose=monitoring}} namespaces=monitoring topologyKey=topology.kubernetes.io/zone} weight=10}}",
       "cilium.hubble.relay.annotations": "example.com/runbook=https://wiki.example.com/relay",
       "cilium.hubble.relay.enable": "true",
       "cilium.hubble.relay.extraArgs": "--sort-buffer-len-max=200",
       "cilium.hubble.relay.extraVolumeMounts": "{mountPath=/tmp name=scratch},{mountPath=/dumps name=dumps subPath=relay}",
       "cilium.hubble.relay.extraVolumes": "{emptyDir={medium=Memory sizeLimit=16Mi} name=scratch},{name=dumps persistentVolumeClaim={claimName=relay-dumps readOnly=false}}",
       "cilium.operator.affinity": "nodeAffinity={preferredDuringSchedulingIgnoredDuringExecution={preference={matchExpressions={key=node-role.kubernetes.io/control-plane operator=Exists} {key=example.com/cores operator=Gt values=3}} weight=50}},podAntiAffinity={requiredDuringSchedulingIgnoredDuringExecution={labelSelector={matchLabels={io.cilium/app=operator}} matchLabelKeys=pod-template-hash topologyKey=kubernetes.io/hostname}}",
       "cilium.operator.dnsPolicy": "ClusterFirstWithHostNet",
       "cilium.operator.extraEnv": "sha256:4eb94ae0",
       "cilium.operator.extraVolumeMounts": "{mountPath=/var/lib/identity name=identity readOnly=true}",
       "cilium.operator.extraVolumes": "{name=identity projected={defaultMode=256 sources={serviceAccountToken={audience=example.com expirationSeconds=3600 path=token}} {configMap={items={key=ca.crt mode=292 path=ca.crt} name=trust optional=true}} {secret={name=client optional=true}}}}",
       "cilium.operator.imagePullSecrets": "operator-mirror",
       "cilium.operator.priorityClassName": "system-node-critical",
       "cilium.operatorDisruptionBudget": "true",
       "commonLabels": "example.com/owner=network",
       "coredns.extraVolumeMounts": "{mountPath=/etc/zones name=zones readOnly=true},{mountPath=/etc/zone-keys name=keys readOnly=true}",
       "coredns.extraVolumes": "{configMap={defaultMode=292 items={key=db.lab path=db.lab} name=zones optional=false} name=zones},{name=keys secret={defaultMode=292 items={key=lab path=lab.key} optional=true secretName=zone-keys}}",
       "coredns.serviceName": "kube-dns",
       "coredns.topologySpreadConstraints": "{labelSelector={matchLabels={k8s-app=kube-dns}} matchLabelKeys=pod-template-hash maxSkew=1 minDomains=2 nodeAffinityPolicy=Honor nodeTaintsPolicy=Honor topologyKey=topology.kubernetes.io/zone whenUnsatisfiable=DoNotSchedule}",
       "kubeProxy.extraArgs": "--vmodule=proxier=2",
       "kubeProxy.extraVolumeMounts": "{mountPath=/var/log/kube-proxy mountPropagation=HostToContainer name=logs}",
       "kubeProxy.extraVolumes": "{hostPath={path=/var/log/kube-proxy type=DirectoryOrCreate} name=logs}",
       "kubernetesVersion": "1.33.5",
       "naming": "upstream"
      }
     }
    }
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: eyewall-rollout
  namespace: kube-system
---
apiVersion: v1
data:
  config.yaml: |
    cluster-name: "default"
    peer-service: "hubble-peer.kube-system.svc.cluster.local.:443"
    listen-address: ":4245"
    gops: false
    tls-hubble-client-cert-file: "/var/lib/hubble-relay/tls/client.crt"
    tls-hubble-client-key-file: "/var/lib/hubble-relay/tls/client.key"
    tls-hubble-server-ca-files: "/var/lib/hubble-relay/tls/hubble-server-ca.crt"
    disable-server-tls: true
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: hubble-relay-config
  namespace: kube-system
---
apiVersion: v1
data:
  apiserver-host: 192.0.2.10
  apiserver-port: '6443'
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: in-cluster
  namespace: kube-system
---
apiVersion: v1
data:
  config.conf: |
    apiVersion: kubeproxy.config.k8s.io/v1alpha1
    bindAddress: 0.0.0.0
    clientConnection:
      kubeconfig: /var/lib/kube-proxy/kubeconfig.conf
    clusterCIDR: 10.20.0.0/14
    healthzBindAddress: 0.0.0.0:10256
    kind: KubeProxyConfiguration
    metricsBindAddress: 127.0.0.1:10249
    mode: iptables
  kubeconfig.conf: |
    apiVersion: v1
    kind: Config
    current-context: local
    clusters:
    - name: local
      cluster:
        server: "https://192.0.2.10:6443"
        certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
    users:
    - name: service-account
      user:
        tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    contexts:
    - name: local
      context:
        cluster: local
        user: service-account
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app: kube-proxy
    example.com/owner: network
  name: kube-proxy
  namespace: kube-system
---
apiVersion: v1
data:
  kubeconfig: |
    apiVersion: v1
    kind: Config
    current-context: local
    clusters:
    - name: local
      cluster:
        server: "https://192.0.2.10:6443"
        certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
    users:
    - name: service-account
      user:
        tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    contexts:
    - name: local
      context:
        cluster: local
        user: service-account
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: kubeconfig-in-cluster
  namespace: kube-system
---
apiVersion: v1
binaryData:
  code.json.bz2: '[the monitor''s code]'
data:
  launcher.py: |
    """Starts a monitor from the archive beside this file. Modules load from memory, so nothing is installed or written."""

    import bz2
    import importlib
    import json
    import sys
    from importlib.machinery import ModuleSpec
    from pathlib import Path
    from types import ModuleType


    class ArchiveImporter:
        def __init__(self, sources: dict[str, str]) -> None:
            self._sources = sources

        def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
            stem = name.replace(".", "/")
            for file in (f"{stem}/__init__.py", f"{stem}.py"):
                if file in self._sources:
                    return ModuleSpec(name, self, origin=file, is_package=file.endswith("/__init__.py"))  # type: ignore[arg-type]
            return None

        def create_module(self, spec: ModuleSpec) -> None:
            return None

        def exec_module(self, module: ModuleType) -> None:
            assert module.__spec__ and module.__spec__.origin
            file = module.__spec__.origin
            exec(compile(self._sources[file], file, "exec", dont_inherit=True), module.__dict__)

        def get_source(self, name: str) -> str | None:
            """Lets tracebacks show their lines."""
            spec = self.find_spec(name)
            return self._sources[spec.origin] if spec and spec.origin else None


    if __name__ == "__main__":
        archive = json.loads(bz2.decompress(Path(__file__).with_name("code.json.bz2").read_bytes()))
        sys.meta_path.insert(0, ArchiveImporter(archive["sources"]))
        importlib.import_module(archive["entry"]).main()
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: service-name-resolution-detector
  namespace: kube-system
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    prometheus.io/port: '9964'
    prometheus.io/scrape: 'true'
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/name: cilium-envoy
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
    io.cilium/app: proxy
    k8s-app: cilium-envoy
  name: cilium-envoy
  namespace: kube-system
spec:
  clusterIP: None
  ports:
  - name: envoy-metrics
    port: 9964
    protocol: TCP
    targetPort: 9964
  selector:
    k8s-app: cilium-envoy
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    prometheus.io/port: '9965'
    prometheus.io/scrape: 'true'
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/name: hubble
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
    k8s-app: hubble
  name: hubble-metrics
  namespace: kube-system
spec:
  clusterIP: None
  ports:
  - name: hubble-metrics
    port: 9965
    protocol: TCP
    targetPort: hubble-metrics
  selector:
    k8s-app: cilium
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/name: hubble-peer
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
    k8s-app: cilium
  name: hubble-peer
  namespace: kube-system
spec:
  internalTrafficPolicy: Local
  ipFamilyPolicy: SingleStack
  ports:
  - name: peer-service
    port: 443
    protocol: TCP
    targetPort: 4244
  selector:
    k8s-app: cilium
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/name: hubble-relay
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
    k8s-app: hubble-relay
  name: hubble-relay
  namespace: kube-system
spec:
  ipFamilyPolicy: SingleStack
  ports:
  - port: 80
    protocol: TCP
    targetPort: grpc
  selector:
    k8s-app: hubble-relay
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    prometheus.io/port: '9153'
    prometheus.io/scrape: 'true'
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    example.com/owner: network
    k8s-app: kube-dns
    kubernetes.io/cluster-service: 'true'
    kubernetes.io/name: CoreDNS
  name: kube-dns
  namespace: kube-system
spec:
  clusterIP: 10.3.0.10
  ipFamilyPolicy: SingleStack
  ports:
  - name: dns
    port: 53
    protocol: UDP
  - name: dns-tcp
    port: 53
    protocol: TCP
  - name: metrics
    port: 9153
    protocol: TCP
  selector:
    k8s-app: kube-dns
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/name: cilium-operator
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
    io.cilium/app: operator
    name: cilium-operator
  name: cilium-operator
  namespace: kube-system
spec:
  replicas: 1
  selector:
    matchLabels:
      io.cilium/app: operator
      name: cilium-operator
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        eyewall.io/config-hash: b2275d4602b3bc58
        eyewall.io/endpoint-hash: b89b4fe7c0e403f2
        prometheus.io/port: '9963'
        prometheus.io/scrape: 'true'
      labels:
        app.kubernetes.io/name: cilium-operator
        app.kubernetes.io/part-of: cilium
        example.com/owner: network
        io.cilium/app: operator
        name: cilium-operator
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - preference:
              matchExpressions:
              - key: node-role.kubernetes.io/control-plane
                operator: Exists
              - key: example.com/cores
                operator: Gt
                values:
                - '3'
            weight: 50
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchLabels:
                io.cilium/app: operator
            matchLabelKeys:
            - pod-template-hash
            topologyKey: kubernetes.io/hostname
      automountServiceAccountToken: true
      containers:
      - args:
        - --config-dir=/tmp/cilium/config-map
        - --debug=$(CILIUM_DEBUG)
        command:
        - cilium-operator-generic
        env:
        - name: K8S_NODE_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: spec.nodeName
        - name: CILIUM_K8S_NAMESPACE
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.namespace
        - name: KUBERNETES_SERVICE_HOST
          valueFrom:
            configMapKeyRef:
              key: apiserver-host
              name: in-cluster
        - name: KUBERNETES_SERVICE_PORT
          valueFrom:
            configMapKeyRef:
              key: apiserver-port
              name: in-cluster
        - name: CILIUM_DEBUG
          valueFrom:
            configMapKeyRef:
              key: debug
              name: cilium-config
        - name: TZ
          value: UTC
        - name: NO_PROXY
          valueFrom:
            configMapKeyRef:
              key: exceptions
              name: proxy
              optional: true
        - name: HTTPS_PROXY
          valueFrom:
            secretKeyRef:
              key: url
              name: proxy
              optional: true
        image: quay.io/cilium/operator-generic:v1.18.17
        livenessProbe:
          httpGet:
            host: 127.0.0.1
            path: /healthz
            port: 9234
          initialDelaySeconds: 60
          periodSeconds: 10
          timeoutSeconds: 3
        name: cilium-operator
        ports:
        - containerPort: 9963
          name: prometheus
          protocol: TCP
        - containerPort: 9234
          name: health
          protocol: TCP
        readinessProbe:
          failureThreshold: 5
          httpGet:
            host: 127.0.0.1
            path: /healthz
            port: 9234
          periodSeconds: 5
          timeoutSeconds: 3
        resources:
          requests:
            cpu: 25m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /tmp/cilium/config-map
          name: config
          readOnly: true
        - mountPath: /var/lib/identity
          name: identity
          readOnly: true
      dnsPolicy: ClusterFirstWithHostNet
      enableServiceLinks: false
      hostNetwork: true
      imagePullSecrets:
      - name: operator-mirror
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: cilium-operator
      tolerations:
      - key: node-role.kubernetes.io/controller
        operator: Exists
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      - key: node-role.kubernetes.io/master
        operator: Exists
      - key: CriticalAddonsOnly
        operator: Exists
      - key: node.kubernetes.io/not-ready
        operator: Exists
      - key: node.kubernetes.io/network-unavailable
        operator: Exists
      - key: node.cloudprovider.kubernetes.io/uninitialized
        operator: Exists
      - key: node.cluster.x-k8s.io/uninitialized
        operator: Exists
      - key: node.cilium.io/agent-not-ready
        operator: Exists
      volumes:
      - configMap:
          name: cilium-config
        name: config
      - name: identity
        projected:
          defaultMode: 256
          sources:
          - serviceAccountToken:
              audience: example.com
              expirationSeconds: 3600
              path: token
          - configMap:
              items:
              - key: ca.crt
                mode: 292
                path: ca.crt
              name: trust
              optional: true
          - secret:
              name: client
              optional: true
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/name: cilium-service-map-monitor
    example.com/owner: network
  name: cilium-service-map-monitor
  namespace: kube-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: cilium-service-map-monitor
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        eyewall.io/code-hash: '[the monitor''s code]'
        prometheus.io/port: '8081'
        prometheus.io/scrape: 'true'
      labels:
        app.kubernetes.io/name: cilium-service-map-monitor
        example.com/owner: network
    spec:
      automountServiceAccountToken: true
      containers:
      - command:
        - python3
        - -ISB
        - /monitor/launcher.py
        env:
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: spec.nodeName
        - name: POD_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.name
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.namespace
        - name: POD_UID
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.uid
        - name: PORT
          value: '8081'
        - name: MALLOC_ARENA_MAX
          value: '2'
        - name: CHECK_INTERVAL_SECONDS
          value: '30'
        - name: MONITOR_SETTINGS
          value: '{"agent_container": "cilium-agent", "agent_options": {"external_ips": true, "internal_traffic_policy": true,
            "ipv4": true, "ipv6": false, "kube_proxy_replacement": false, "node_port": true, "service_proxy_name": "", "terminating_endpoints":
            true, "topology": false}, "agent_selector": "k8s-app=cilium", "all_services": false, "check_kernel": true, "command":
            ["sh", "-c", "cilium-dbg service list -o json && cilium-dbg bpf lb list -o json"], "concurrency": 16, "confirm_seconds":
            5, "report_annotation": "eyewall.io/service-map-report", "report_labels": {"app.kubernetes.io/name": "cilium-service-map-monitor"},
            "services": ["kube-system/kube-dns"], "timeout_seconds": 10}'
        image: docker.io/library/python:3.13.7-slim
        livenessProbe:
          failureThreshold: 3
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 20
          timeoutSeconds: 10
        name: monitor
        ports:
        - containerPort: 8081
          name: metrics
          protocol: TCP
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsGroup: 1000
          runAsNonRoot: true
          runAsUser: 1000
        startupProbe:
          failureThreshold: 90
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /monitor
          name: code
          readOnly: true
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-cluster-critical
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: cilium-service-map-monitor
      terminationGracePeriodSeconds: 10
      tolerations:
      - key: node-role.kubernetes.io/controller
        operator: Exists
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      - key: node-role.kubernetes.io/master
        operator: Exists
      - key: CriticalAddonsOnly
        operator: Exists
      volumes:
      - configMap:
          name: cilium-service-map-monitor
        name: code
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    example.com/owner: network
    k8s-app: kube-dns
  name: coredns
  namespace: kube-system
spec:
  replicas: 2
  selector:
    matchLabels:
      k8s-app: kube-dns
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        eyewall.io/config-hash: e211852fd9c929a1
      labels:
        example.com/owner: network
        k8s-app: kube-dns
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - -conf
        - /etc/coredns/Corefile
        image: registry.k8s.io/coredns/coredns:v1.13.1
        livenessProbe:
          failureThreshold: 5
          httpGet:
            path: /health
            port: 8080
          initialDelaySeconds: 60
          timeoutSeconds: 5
        name: coredns
        ports:
        - containerPort: 53
          name: dns
          protocol: UDP
        - containerPort: 53
          name: dns-tcp
          protocol: TCP
        - containerPort: 9153
          name: metrics
          protocol: TCP
        - containerPort: 8080
          name: liveness-probe
          protocol: TCP
        - containerPort: 8181
          name: readiness-probe
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /ready
            port: 8181
          periodSeconds: 5
          timeoutSeconds: 3
        resources:
          limits:
            memory: 170Mi
          requests:
            cpu: 100m
            memory: 70Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            add:
            - NET_BIND_SERVICE
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/coredns
          name: config
          readOnly: true
        - mountPath: /etc/zones
          name: zones
          readOnly: true
        - mountPath: /etc/zone-keys
          name: keys
          readOnly: true
      dnsPolicy: Default
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-cluster-critical
      securityContext:
        seccompProfile:
          type: RuntimeDefault
        sysctls:
        - name: net.ipv4.ip_unprivileged_port_start
          value: '53'
      serviceAccountName: coredns
      tolerations:
      - key: node-role.kubernetes.io/controller
        operator: Exists
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      - key: node-role.kubernetes.io/master
        operator: Exists
      - key: CriticalAddonsOnly
        operator: Exists
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            k8s-app: kube-dns
        matchLabelKeys:
        - pod-template-hash
        maxSkew: 1
        nodeTaintsPolicy: Honor
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: DoNotSchedule
      - labelSelector:
          matchLabels:
            k8s-app: kube-dns
        matchLabelKeys:
        - pod-template-hash
        maxSkew: 1
        minDomains: 2
        nodeAffinityPolicy: Honor
        nodeTaintsPolicy: Honor
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
      volumes:
      - configMap:
          name: eyewall-coredns
        name: config
      - configMap:
          defaultMode: 292
          items:
          - key: db.lab
            path: db.lab
          name: zones
          optional: false
        name: zones
      - name: keys
        secret:
          defaultMode: 292
          items:
          - key: lab
            path: lab.key
          optional: true
          secretName: zone-keys
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    example.com/runbook: https://wiki.example.com/relay
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/name: hubble-relay
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
    k8s-app: hubble-relay
  name: hubble-relay
  namespace: kube-system
spec:
  replicas: 1
  selector:
    matchLabels:
      k8s-app: hubble-relay
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        eyewall.io/config-hash: dddb8f930ec94a3f
      labels:
        app.kubernetes.io/name: hubble-relay
        app.kubernetes.io/part-of: cilium
        example.com/owner: network
        k8s-app: hubble-relay
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: example.com/compute
                operator: NotIn
                values:
                - virtual
              matchFields:
              - key: metadata.name
                operator: NotIn
                values:
                - appliance-1
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchExpressions:
                - key: app
                  operator: In
                  values:
                  - flow-collector
              mismatchLabelKeys:
              - example.com/tenant
              namespaceSelector:
                matchLabels:
                  example.com/purpose: monitoring
              namespaces:
              - monitoring
              topologyKey: topology.kubernetes.io/zone
            weight: 10
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchLabels:
                k8s-app: cilium
            topologyKey: kubernetes.io/hostname
      automountServiceAccountToken: false
      containers:
      - args:
        - serve
        - --sort-buffer-len-max=200
        command:
        - hubble-relay
        image: quay.io/cilium/hubble-relay:v1.18.17
        livenessProbe:
          failureThreshold: 12
          grpc:
            port: 4222
          periodSeconds: 10
          timeoutSeconds: 10
        name: hubble-relay
        ports:
        - containerPort: 4245
          name: grpc
          protocol: TCP
        readinessProbe:
          grpc:
            port: 4222
          timeoutSeconds: 3
        resources:
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
        startupProbe:
          failureThreshold: 60
          grpc:
            port: 4222
          periodSeconds: 3
          timeoutSeconds: 3
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/hubble-relay
          name: config
          readOnly: true
        - mountPath: /var/lib/hubble-relay/tls
          name: tls
          readOnly: true
        - mountPath: /tmp
          name: scratch
        - mountPath: /dumps
          name: dumps
          subPath: relay
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: hubble-relay
      terminationGracePeriodSeconds: 1
      volumes:
      - configMap:
          name: hubble-relay-config
        name: config
      - name: tls
        projected:
          defaultMode: 256
          sources:
          - secret:
              items:
              - key: tls.crt
                path: client.crt
              - key: tls.key
                path: client.key
              - key: ca.crt
                path: hubble-server-ca.crt
              name: hubble-relay-client-certs
      - emptyDir:
          medium: Memory
          sizeLimit: 16Mi
        name: scratch
      - name: dumps
        persistentVolumeClaim:
          claimName: relay-dumps
          readOnly: false
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/name: cilium-agent
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
    k8s-app: cilium
  name: cilium
  namespace: kube-system
spec:
  selector:
    matchLabels:
      k8s-app: cilium
  template:
    metadata:
      annotations:
        example.com/log-parser: logfmt
        eyewall.io/config-hash: b2275d4602b3bc58
        eyewall.io/endpoint-hash: b89b4fe7c0e403f2
        kubectl.kubernetes.io/default-container: cilium-agent
        prometheus.io/port: '9962'
        prometheus.io/scrape: 'true'
      labels:
        app.kubernetes.io/name: cilium-agent
        app.kubernetes.io/part-of: cilium
        example.com/cost-centre: platform
        example.com/owner: network
        k8s-app: cilium
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - --config-dir=/tmp/cilium/config-map
        - --log-opt=format=json
        command:
        - sh
        - -ec
        - |
          if [ ! -s /first-settings/endpoint ]; then
            mkdir -p /first-settings/config
            cp -L /tmp/cilium/config-map/* /first-settings/config/
            echo "$KUBERNETES_SERVICE_HOST $KUBERNETES_SERVICE_PORT" >/first-settings/endpoint
          fi
          read -r KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT </first-settings/endpoint
          exec "$@" --config-dir=/first-settings/config
        - sh
        - cilium-agent
        env:
        - name: K8S_NODE_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: spec.nodeName
        - name: CILIUM_K8S_NAMESPACE
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.namespace
        - name: KUBERNETES_SERVICE_HOST
          valueFrom:
            configMapKeyRef:
              key: apiserver-host
              name: in-cluster
        - name: KUBERNETES_SERVICE_PORT
          valueFrom:
            configMapKeyRef:
              key: apiserver-port
              name: in-cluster
        - name: KUBE_CLIENT_BACKOFF_BASE
          value: '1'
        - name: KUBE_CLIENT_BACKOFF_DURATION
          value: '120'
        - name: GOMAXPROCS
          valueFrom:
            resourceFieldRef:
              divisor: '1'
              resource: limits.cpu
        - name: HOST_ADDRESS
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.hostIP
        image: quay.io/cilium/cilium:v1.18.17
        lifecycle:
          preStop:
            exec:
              command:
              - /cni-uninstall.sh
        livenessProbe:
          failureThreshold: 10
          httpGet:
            host: 127.0.0.1
            httpHeaders:
            - name: brief
              value: 'true'
            - name: require-k8s-connectivity
              value: 'false'
            path: /healthz
            port: 9879
          periodSeconds: 30
          timeoutSeconds: 5
        name: cilium-agent
        ports:
        - containerPort: 4244
          name: peer-service
          protocol: TCP
        - containerPort: 9962
          name: prometheus
          protocol: TCP
        - containerPort: 9965
          name: hubble-metrics
          protocol: TCP
        - containerPort: 9879
          name: health
          protocol: TCP
        readinessProbe:
          failureThreshold: 6
          httpGet:
            host: 127.0.0.1
            httpHeaders:
            - name: brief
              value: 'true'
            path: /healthz
            port: 9879
          periodSeconds: 10
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 100m
            memory: 200Mi
        securityContext:
          allowPrivilegeEscalation: true
          privileged: true
        startupProbe:
          failureThreshold: 300
          httpGet:
            host: 127.0.0.1
            httpHeaders:
            - name: brief
              value: 'true'
            path: /healthz
            port: 9879
          periodSeconds: 2
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /lib/modules
          name: lib-modules
          readOnly: true
        - mountPath: /run/xtables.lock
          name: xtables-lock
        - mountPath: /var/run/cilium
          name: var-run-cilium
        - mountPath: /sys/fs/bpf
          mountPropagation: Bidirectional
          name: sys-fs-bpf
        - mountPath: /var/run/cilium/netns
          mountPropagation: HostToContainer
          name: cilium-netns
        - mountPath: /tmp/cilium/config-map
          name: node-settings
          readOnly: true
        - mountPath: /host/etc/cni/net.d
          name: cni-conf-dir
        - mountPath: /var/lib/cilium/tls/hubble
          name: hubble-tls
          readOnly: true
        - mountPath: /var/run/cilium/envoy/sockets
          name: envoy-sockets
        - mountPath: /first-settings
          name: first-settings
        - mountPath: /var/log/hubble
          mountPropagation: HostToContainer
          name: flow-logs
          readOnly: false
      enableServiceLinks: false
      hostNetwork: true
      initContainers:
      - args:
        - --source=config-map:kube-system/cilium-config,cilium-node-config:kube-system
        - --dest=/node-settings
        command:
        - sh
        - -ec
        - |
          if [ ! -d /node-settings/..complete ]; then
            "$@"
            mkdir /node-settings/..complete
          fi
        - sh
        - cilium-dbg
        - build-config
        env:
        - name: K8S_NODE_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: spec.nodeName
        - name: CILIUM_K8S_NAMESPACE
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.namespace
        - name: KUBERNETES_SERVICE_HOST
          valueFrom:
            configMapKeyRef:
              key: apiserver-host
              name: in-cluster
        - name: KUBERNETES_SERVICE_PORT
          valueFrom:
            configMapKeyRef:
              key: apiserver-port
              name: in-cluster
        image: quay.io/cilium/cilium:v1.18.17
        name: config
        resources:
          requests:
            cpu: 10m
            memory: 16Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            add:
            - NET_ADMIN
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /tmp/cilium/config-map
          name: config
          readOnly: true
        - mountPath: /node-settings
          name: node-settings
      - command:
        - /install-plugin.sh
        image: quay.io/cilium/cilium:v1.18.17
        name: install-cni-binaries
        resources:
          requests:
            cpu: 10m
            memory: 16Mi
        securityContext:
          allowPrivilegeEscalation: true
          privileged: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /host/opt/cni/bin
          name: cni-bin-dir
      - command:
        - bash
        - -ec
        - |
          cp /usr/bin/cilium-mount /hostbin/cilium-mount
          nsenter --cgroup=/hostproc/1/ns/cgroup --mount=/hostproc/1/ns/mnt "$BIN_PATH/cilium-mount" "$CGROUP_ROOT"
          rm /hostbin/cilium-mount
        env:
        - name: BIN_PATH
          value: /opt/cni/bin
        - name: CGROUP_ROOT
          value: /run/cilium/cgroupv2
        image: quay.io/cilium/cilium:v1.18.17
        name: mount-cgroup
        resources:
          requests:
            cpu: 10m
            memory: 16Mi
        securityContext:
          allowPrivilegeEscalation: true
          privileged: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /hostproc
          name: hostproc
        - mountPath: /hostbin
          name: cni-bin-dir
      - command:
        - bash
        - -ec
        - |
          cp /usr/bin/cilium-sysctlfix /hostbin/cilium-sysctlfix
          nsenter --mount=/hostproc/1/ns/mnt "$BIN_PATH/cilium-sysctlfix"
          rm /hostbin/cilium-sysctlfix
        env:
        - name: BIN_PATH
          value: /opt/cni/bin
        image: quay.io/cilium/cilium:v1.18.17
        name: apply-sysctl-overwrites
        resources:
          requests:
            cpu: 10m
            memory: 16Mi
        securityContext:
          allowPrivilegeEscalation: true
          privileged: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /hostproc
          name: hostproc
        - mountPath: /hostbin
          name: cni-bin-dir
      - command:
        - /init-container.sh
        env:
        - name: CILIUM_ALL_STATE
          valueFrom:
            configMapKeyRef:
              key: clean-cilium-state
              name: cilium-config
              optional: true
        - name: CILIUM_BPF_STATE
          valueFrom:
            configMapKeyRef:
              key: clean-cilium-bpf-state
              name: cilium-config
              optional: true
        - name: WRITE_CNI_CONF_WHEN_READY
          valueFrom:
            configMapKeyRef:
              key: write-cni-conf-when-ready
              name: cilium-config
              optional: true
        - name: KUBERNETES_SERVICE_HOST
          valueFrom:
            configMapKeyRef:
              key: apiserver-host
              name: in-cluster
        - name: KUBERNETES_SERVICE_PORT
          valueFrom:
            configMapKeyRef:
              key: apiserver-port
              name: in-cluster
        image: quay.io/cilium/cilium:v1.18.17
        name: clean-cilium-state
        resources:
          requests:
            cpu: 10m
            memory: 16Mi
        securityContext:
          allowPrivilegeEscalation: true
          privileged: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /sys/fs/bpf
          name: sys-fs-bpf
        - mountPath: /var/run/cilium
          name: var-run-cilium
        - mountPath: /run/cilium/cgroupv2
          mountPropagation: HostToContainer
          name: cilium-cgroup
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: cilium
      terminationGracePeriodSeconds: 1
      tolerations:
      - operator: Exists
      volumes:
      - hostPath:
          path: /lib/modules
        name: lib-modules
      - hostPath:
          path: /run/xtables.lock
          type: FileOrCreate
        name: xtables-lock
      - hostPath:
          path: /var/run/cilium
          type: DirectoryOrCreate
        name: var-run-cilium
      - hostPath:
          path: /var/run/netns
          type: DirectoryOrCreate
        name: cilium-netns
      - hostPath:
          path: /sys/fs/bpf
          type: DirectoryOrCreate
        name: sys-fs-bpf
      - hostPath:
          path: /run/cilium/cgroupv2
          type: DirectoryOrCreate
        name: cilium-cgroup
      - hostPath:
          path: /opt/cni/bin
          type: DirectoryOrCreate
        name: cni-bin-dir
      - hostPath:
          path: /etc/cni/net.d
          type: DirectoryOrCreate
        name: cni-conf-dir
      - hostPath:
          path: /var/run/cilium/envoy/sockets
          type: DirectoryOrCreate
        name: envoy-sockets
      - hostPath:
          path: /proc
          type: Directory
        name: hostproc
      - configMap:
          name: cilium-config
        name: config
      - emptyDir: {}
        name: node-settings
      - name: hubble-tls
        projected:
          defaultMode: 256
          sources:
          - secret:
              items:
              - key: ca.crt
                path: client-ca.crt
              - key: tls.crt
                path: server.crt
              - key: tls.key
                path: server.key
              name: hubble-server-certs
              optional: true
      - emptyDir: {}
        name: first-settings
      - hostPath:
          path: /var/log/hubble
          type: DirectoryOrCreate
        name: flow-logs
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
    type: RollingUpdate
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/name: cilium-envoy
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
    k8s-app: cilium-envoy
    name: cilium-envoy
  name: cilium-envoy
  namespace: kube-system
spec:
  selector:
    matchLabels:
      k8s-app: cilium-envoy
  template:
    metadata:
      annotations:
        eyewall.io/config-hash: ce4af4140fba0f3f
      labels:
        app.kubernetes.io/name: cilium-envoy
        app.kubernetes.io/part-of: cilium
        example.com/owner: network
        k8s-app: cilium-envoy
        name: cilium-envoy
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --
        - --base-id
        - '0'
        - --log-level
        - info
        - --concurrency 2
        command:
        - sh
        - -ec
        - |
          if [ ! -s /first-settings/endpoint ]; then
            mkdir -p /first-settings/config
            cp -L /etc/cilium-envoy/* /first-settings/config/
            echo "$KUBERNETES_SERVICE_HOST $KUBERNETES_SERVICE_PORT" >/first-settings/endpoint
          fi
          read -r KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT </first-settings/endpoint
          exec "$@" --config-path /first-settings/config/bootstrap-config.json
        - sh
        - /usr/bin/cilium-envoy-starter
        image: quay.io/cilium/cilium-envoy:v1.38.9-1794525428-787f14010d2a4ee23e811891f59b40baf56d04cd
        livenessProbe:
          failureThreshold: 10
          httpGet:
            host: 127.0.0.1
            path: /healthz
            port: 9878
          periodSeconds: 30
          timeoutSeconds: 5
        name: cilium-envoy
        ports:
        - containerPort: 9964
          name: envoy-metrics
          protocol: TCP
        readinessProbe:
          failureThreshold: 6
          httpGet:
            host: 127.0.0.1
            path: /healthz
            port: 9878
          periodSeconds: 10
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          capabilities:
            add:
            - NET_ADMIN
            - SYS_ADMIN
            drop:
            - ALL
          seLinuxOptions:
            level: s0
            type: spc_t
        startupProbe:
          failureThreshold: 300
          httpGet:
            host: 127.0.0.1
            path: /healthz
            port: 9878
          periodSeconds: 2
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /var/run/cilium/envoy/sockets
          name: envoy-sockets
        - mountPath: /var/run/cilium/envoy/artifacts
          name: envoy-artifacts
          readOnly: true
        - mountPath: /sys/fs/bpf
          mountPropagation: HostToContainer
          name: bpf-maps
        - mountPath: /etc/cilium-envoy
          name: envoy-config
          readOnly: true
        - mountPath: /first-settings
          name: first-settings
      enableServiceLinks: false
      hostNetwork: true
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        appArmorProfile:
          type: Unconfined
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: cilium-envoy
      terminationGracePeriodSeconds: 1
      tolerations:
      - operator: Exists
      volumes:
      - hostPath:
          path: /var/run/cilium/envoy/sockets
          type: DirectoryOrCreate
        name: envoy-sockets
      - hostPath:
          path: /var/run/cilium/envoy/artifacts
          type: DirectoryOrCreate
        name: envoy-artifacts
      - hostPath:
          path: /sys/fs/bpf
          type: DirectoryOrCreate
        name: bpf-maps
      - configMap:
          name: cilium-envoy-config
        name: envoy-config
      - emptyDir: {}
        name: first-settings
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
    type: RollingUpdate
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    example.com/owner: network
    k8s-app: kube-proxy
  name: kube-proxy
  namespace: kube-system
spec:
  selector:
    matchLabels:
      k8s-app: kube-proxy
  template:
    metadata:
      annotations:
        eyewall.io/endpoint-hash: b89b4fe7c0e403f2
      labels:
        example.com/owner: network
        k8s-app: kube-proxy
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - --vmodule=proxier=2
        command:
        - kube-proxy
        - --cluster-cidr=10.20.0.0/14
        - --hostname-override=$(NODE_NAME)
        - --kubeconfig=/etc/kubernetes/kubeconfig
        - --master=$(KEPT_ENDPOINT)
        - --bind-address=0.0.0.0
        - --healthz-bind-address=0.0.0.0:10256
        - --metrics-bind-address=127.0.0.1:10249
        - --proxy-mode=iptables
        env:
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: spec.nodeName
        - name: KEPT_ENDPOINT
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.annotations['eyewall.io/kept-endpoint']
        image: registry.k8s.io/kube-proxy:v1.33.5
        livenessProbe:
          httpGet:
            path: /livez
            port: 10256
          initialDelaySeconds: 15
          timeoutSeconds: 15
        name: kube-proxy
        ports:
        - containerPort: 10249
          name: metrics
          protocol: TCP
        - containerPort: 10256
          name: health
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /livez
            port: 10256
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 50m
            memory: 50Mi
        securityContext:
          privileged: true
        startupProbe:
          failureThreshold: 150
          httpGet:
            host: 127.0.0.1
            path: /healthz
            port: 10249
          periodSeconds: 2
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/kubernetes
          name: kubeconfig
          readOnly: true
        - mountPath: /lib/modules
          name: lib-modules
          readOnly: true
        - mountPath: /etc/ssl/certs
          name: etc-ssl
          readOnly: true
        - mountPath: /etc/pki
          name: etc-pki
          readOnly: true
        - mountPath: /run/xtables.lock
          name: xtables-lock
        - mountPath: /var/log/kube-proxy
          mountPropagation: HostToContainer
          name: logs
      enableServiceLinks: false
      hostNetwork: true
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: kube-proxy
      tolerations:
      - operator: Exists
      volumes:
      - configMap:
          name: kubeconfig-in-cluster
        name: kubeconfig
      - hostPath:
          path: /lib/modules
        name: lib-modules
      - hostPath:
          path: /etc/ssl/certs
        name: etc-ssl
      - hostPath:
          path: /etc/pki
        name: etc-pki
      - hostPath:
          path: /run/xtables.lock
          type: FileOrCreate
        name: xtables-lock
      - hostPath:
          path: /var/log/kube-proxy
          type: DirectoryOrCreate
        name: logs
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
    type: RollingUpdate
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app: service-name-resolution-detector
    example.com/owner: network
  name: service-name-resolution-detector
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app: service-name-resolution-detector
  template:
    metadata:
      annotations:
        eyewall.io/code-hash: '[the monitor''s code]'
        eyewall.io/endpoint-hash: b89b4fe7c0e403f2
        prometheus.io/port: '8081'
        prometheus.io/scrape: 'true'
      labels:
        app: service-name-resolution-detector
        example.com/owner: network
    spec:
      automountServiceAccountToken: true
      containers:
      - command:
        - python3
        - -ISB
        - /monitor/launcher.py
        env:
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: spec.nodeName
        - name: POD_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.name
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.namespace
        - name: POD_UID
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.uid
        - name: PORT
          value: '8081'
        - name: MALLOC_ARENA_MAX
          value: '2'
        - name: SETTINGS
          value: '{"period_seconds": 5, "timeout_seconds": 2, "success_threshold_seconds": 30, "failure_threshold_seconds":
            30, "stale_threshold_seconds": 60, "condition_type": "ServiceDomainNameResolutionReady", "cluster_domain": "cluster.local",
            "record_type": "A", "service_names": ["kube-dns"], "outside_name": null, "fallback_resolvers": [], "control_plane":
            [], "node_selector": "kubernetes.io/os=linux", "lease": "cluster-problem-detector-coredns-detector", "verdict_annotation":
            "eyewall.io/dns-verdict", "karmada_cluster": null, "path_port": 8473, "heartbeat_prefix": "dns-detector-node-",
            "roster_prefix": "dns-detector-peers-", "lease_label": "eyewall.io/dns-detector", "heartbeat_annotation": "eyewall.io/dns-heartbeat"}'
        - name: POD_IPS
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIPs
        - name: APISERVER_HOST
          valueFrom:
            configMapKeyRef:
              key: apiserver-host
              name: in-cluster
        - name: APISERVER_PORT
          valueFrom:
            configMapKeyRef:
              key: apiserver-port
              name: in-cluster
        - name: MEMORY_DIR
          value: /var/lib/detector
        image: docker.io/library/python:3.13.7-slim
        livenessProbe:
          failureThreshold: 3
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 20
          timeoutSeconds: 10
        name: monitor
        ports:
        - containerPort: 8081
          name: metrics
          protocol: TCP
        - containerPort: 8473
          name: paths
          protocol: UDP
        resources:
          limits:
            memory: 96Mi
          requests:
            cpu: 10m
            memory: 48Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsGroup: 1000
          runAsNonRoot: true
          runAsUser: 1000
        startupProbe:
          failureThreshold: 90
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /monitor
          name: code
          readOnly: true
        - mountPath: /var/lib/detector
          name: memory
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: service-name-resolution-detector
      terminationGracePeriodSeconds: 10
      tolerations:
      - operator: Exists
      volumes:
      - configMap:
          name: service-name-resolution-detector
        name: code
      - emptyDir:
          medium: Memory
          sizeLimit: 1Mi
        name: memory
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
    type: RollingUpdate
---
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-service-map-monitor
  namespace: kube-system
spec:
  egress:
  - toEntities:
    - kube-apiserver
  endpointSelector:
    matchLabels:
      app.kubernetes.io/name: cilium-service-map-monitor
  ingress:
  - fromEntities:
    - cluster
    toPorts:
    - ports:
      - port: '8081'
        protocol: TCP
---
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: service-name-resolution-detector
  namespace: kube-system
spec:
  egress:
  - toEndpoints:
    - matchLabels:
        app: service-name-resolution-detector
    toPorts:
    - ports:
      - port: '8473'
        protocol: UDP
      - port: '8473'
        protocol: TCP
  enableDefaultDeny:
    egress: false
    ingress: false
  endpointSelector:
    matchLabels:
      app: service-name-resolution-detector
  ingress:
  - fromEndpoints:
    - matchLabels:
        app: service-name-resolution-detector
    toPorts:
    - ports:
      - port: '8473'
        protocol: UDP
      - port: '8473'
        protocol: TCP
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cluster-problem-detector-coredns-detector
  namespace: kube-system
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/name: cilium-operator
    app.kubernetes.io/part-of: cilium
    example.com/owner: network
    io.cilium/app: operator
    name: cilium-operator
  name: cilium-operator
  namespace: kube-system
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      io.cilium/app: operator
      name: cilium-operator
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
    k8s-app: kube-dns
  name: coredns
  namespace: kube-system
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      k8s-app: kube-dns
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-service-map-monitor-exec
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: request.userInfo.username == 'system:serviceaccount:kube-system:cilium-service-map-monitor'
    name: monitor
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - '*'
      operations:
      - CONNECT
      resources:
      - pods/exec
  validations:
  - expression: request.name.matches('^cilium-[bcdfghjklmnpqrstvwxz2456789]{5}$') && has(object.container) && object.container
      == 'cilium-agent'
    message: the service-map monitor may enter only the Cilium agents
    reason: Forbidden
  - expression: has(object.command) && [["cilium-dbg", "service", "list", "-o", "json"], ["sh", "-c", "cilium-dbg service
      list -o json && cilium-dbg bpf lb list -o json"]].exists(command, command == object.command)
    message: the service-map monitor may run only its listing commands
    reason: Forbidden
  - expression: '!(has(object.stdin) && object.stdin) && !(has(object.tty) && object.tty)'
    message: the service-map monitor may open neither standard input nor a terminal
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-service-map-monitor-lease
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: request.userInfo.username == 'system:serviceaccount:kube-system:cilium-service-map-monitor'
    name: monitor
  matchConstraints:
    resourceRules:
    - apiGroups:
      - coordination.k8s.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - leases
  validations:
  - expression: has(request.userInfo.extra) && 'authentication.kubernetes.io/pod-name' in request.userInfo.extra && request.userInfo.extra['authentication.kubernetes.io/pod-name']
      == [object.metadata.name]
    message: the service-map monitor may write only the Lease of its own pod
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: service-name-resolution-detector
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: request.userInfo.username == 'system:serviceaccount:kube-system:service-name-resolution-detector'
    name: monitor
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - '*'
      operations:
      - UPDATE
      resources:
      - nodes/status
  validations:
  - expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([]) == [object.metadata.name]
    message: A DNS detector may write only to the node that it runs on.
    reason: Forbidden
  - expression: dyn(object.metadata).all(k, k == 'managedFields' || (k in dyn(oldObject.metadata) && dyn(object.metadata)[k]
      == dyn(oldObject.metadata)[k])) && dyn(oldObject.metadata).all(k, k == 'managedFields' || k in dyn(object.metadata))
    message: A DNS detector may not change a node's metadata.
    reason: Forbidden
  - expression: dyn(object.status).all(k, k == 'conditions' || (k in dyn(oldObject.status) && dyn(object.status)[k] == dyn(oldObject.status)[k]))
      && dyn(oldObject.status).all(k, k == 'conditions' || k in dyn(object.status))
    message: A DNS detector may change nothing in a node's status but its condition.
    reason: Forbidden
  - expression: object.status.?conditions.orValue([]).filter(c, c.type != "ServiceDomainNameResolutionReady") == oldObject.status.?conditions.orValue([]).filter(c,
      c.type != "ServiceDomainNameResolutionReady")
    message: A DNS detector may change no condition but ServiceDomainNameResolutionReady.
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: service-name-resolution-detector-lease
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: request.userInfo.username == 'system:serviceaccount:kube-system:service-name-resolution-detector'
    name: monitor
  matchConstraints:
    resourceRules:
    - apiGroups:
      - coordination.k8s.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - leases
  validations:
  - expression: 'request.operation == ''DELETE'' || (request.operation == ''DELETE'' ? oldObject : object).metadata.name ==
      ''cluster-problem-detector-coredns-detector'' || (request.operation == ''DELETE'' ? oldObject : object).metadata.name.matches(''^dns-detector-peers-[0-9]+$'')
      || request.userInfo.?extra[?''authentication.kubernetes.io/node-name''].orValue([]).exists(node, (request.operation
      == ''DELETE'' ? oldObject : object).metadata.name == ''dns-detector-node-'' + node)'
    message: A DNS detector may write no Lease but its own heartbeat, the rosters and the one of the election.
    reason: Forbidden
  - expression: 'request.operation != ''DELETE'' || (request.operation == ''DELETE'' ? oldObject : object).metadata.name.matches(''^dns-detector-peers-[0-9]+$'')
      || (request.operation == ''DELETE'' ? oldObject : object).metadata.name.startsWith(''dns-detector-node-'')'
    message: A DNS detector may delete no Lease but heartbeats and rosters.
    reason: Forbidden
  - expression: request.operation == 'DELETE' || (object.metadata.?finalizers.orValue([]).all(each, (oldObject != null &&
      each in oldObject.metadata.?finalizers.orValue([]))) && object.metadata.?labels.orValue({}).all(each, each == 'eyewall.io/dns-detector'
      || (oldObject != null && each in oldObject.metadata.?labels.orValue({}))))
    message: A DNS detector may give a Lease no finalizer, and no label but its own.
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-service-map-monitor-exec
spec:
  policyName: cilium-service-map-monitor-exec
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: cilium-service-map-monitor-lease
spec:
  policyName: cilium-service-map-monitor-lease
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: service-name-resolution-detector
spec:
  policyName: service-name-resolution-detector
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    example.com/owner: network
  name: service-name-resolution-detector-lease
spec:
  policyName: service-name-resolution-detector-lease
  validationActions:
  - Deny
