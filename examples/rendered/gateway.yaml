# Written by `make generate` from ../gateway.yaml.
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
  name: cilium-secrets
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: cilium-agent
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: cilium-operator
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: cilium-service-map-monitor
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: coredns
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: service-name-resolution-detector
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: cilium-agent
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
  - ''
  resources:
  - services
  - endpoints
  verbs:
  - create
  - update
  - patch
  - delete
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - create
  - update
  - patch
  - delete
- apiGroups:
  - ''
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - gatewayclasses
  - gateways
  - httproutes
  - grpcroutes
  - tlsroutes
  - referencegrants
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - gatewayclasses/status
  - gateways/status
  - httproutes/status
  - grpcroutes/status
  - tlsroutes/status
  verbs:
  - update
  - patch
- apiGroups:
  - multicluster.x-k8s.io
  resources:
  - serviceimports
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - gatewayclasses
  verbs:
  - patch
- apiGroups:
  - cilium.io
  resources:
  - ciliumgatewayclassconfigs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cilium.io
  resources:
  - ciliumgatewayclassconfigs/status
  verbs:
  - update
  - patch
- apiGroups:
  - networking.k8s.io
  resources:
  - ingresses
  - ingressclasses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - networking.k8s.io
  resources:
  - ingresses/status
  - ingresses/finalizers
  verbs:
  - update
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
  name: cilium-agent
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cilium-agent
subjects:
- kind: ServiceAccount
  name: cilium-agent
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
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
  name: cilium-agent
  namespace: kube-system
rules:
- apiGroups:
  - ''
  resourceNames:
  - cilium
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - list
  - update
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
  name: cilium-gateway-secrets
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
    app.kubernetes.io/part-of: cilium
  name: cilium-ingress-secrets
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
  name: cilium-operator
  namespace: kube-system
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
  name: cilium-operator-gateway-secrets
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
    app.kubernetes.io/part-of: cilium
  name: cilium-operator-ingress-secrets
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
  name: service-name-resolution-detector
  namespace: kube-system
rules:
- apiGroups:
  - ''
  resourceNames:
  - coredns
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
  name: cilium-agent
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cilium-agent
subjects:
- kind: ServiceAccount
  name: cilium-agent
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
  name: cilium-gateway-secrets
  namespace: cilium-secrets
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cilium-gateway-secrets
subjects:
- kind: ServiceAccount
  name: cilium-agent
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: cilium-operator
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cilium-operator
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
    app.kubernetes.io/part-of: cilium
  name: cilium-operator-gateway-secrets
  namespace: cilium-secrets
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cilium-operator-gateway-secrets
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
    app.kubernetes.io/part-of: cilium
  name: cilium-operator-ingress-secrets
  namespace: cilium-secrets
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cilium-operator-ingress-secrets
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
    app.kubernetes.io/part-of: cilium
  name: cilium-secrets
  namespace: cilium-secrets
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cilium-ingress-secrets
subjects:
- kind: ServiceAccount
  name: cilium-agent
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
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
data:
  agent-health-port: '9876'
  auto-direct-node-routes: 'false'
  bpf-lb-algorithm: random
  bpf-lb-external-clusterip: 'true'
  bpf-lb-map-max: '65536'
  bpf-lb-mode: snat
  bpf-lb-sock: 'true'
  bpf-map-dynamic-size-ratio: '0.0025'
  bpf-policy-map-max: '16384'
  cgroup-root: /run/cilium/cgroupv2
  cilium-endpoint-gc-interval: 5m0s
  cilium-pod-labels: k8s-app=cilium-agent
  cluster-id: '0'
  cluster-name: default
  cluster-pool-ipv4-cidr: 10.20.0.0/14
  cluster-pool-ipv4-mask-size: '24'
  cni-exclusive: 'true'
  cni-log-file: /var/run/cilium/cilium-cni.log
  config-sources: '[{"kind":"config-map","namespace":"kube-system","name":"cilium"}]'
  debug: 'false'
  enable-bpf-clock-probe: 'true'
  enable-bpf-masquerade: 'true'
  enable-endpoint-health-checking: 'true'
  enable-envoy-config: 'true'
  enable-gateway-api: 'true'
  enable-gateway-api-alpn: 'true'
  enable-gateway-api-app-protocol: 'true'
  enable-gateway-api-proxy-protocol: 'false'
  enable-gateway-api-secrets-sync: 'true'
  enable-health-check-nodeport: 'true'
  enable-health-checking: 'true'
  enable-hubble: 'true'
  enable-ingress-controller: 'true'
  enable-ingress-proxy-protocol: 'false'
  enable-ingress-secrets-sync: 'true'
  enable-ipv4: 'true'
  enable-ipv4-masquerade: 'true'
  enable-ipv6: 'false'
  enable-ipv6-masquerade: 'false'
  enable-k8s-networkpolicy: 'true'
  enable-l2-announcements: 'true'
  enable-l2-neigh-discovery: 'true'
  enable-l7-proxy: 'true'
  enable-metrics: 'true'
  enable-policy: default
  enable-source-ip-verification: 'true'
  enable-well-known-identities: 'false'
  enable-xt-socket-fallback: 'true'
  enforce-ingress-https: 'true'
  external-envoy-proxy: 'false'
  gateway-api-hostnetwork-enabled: 'false'
  gateway-api-secrets-namespace: cilium-secrets
  gateway-api-service-externaltrafficpolicy: Cluster
  gateway-api-xff-num-trusted-hops: '0'
  hubble-disable-tls: 'false'
  hubble-listen-address: :4244
  hubble-metrics: dns drop tcp flow port-distribution icmp httpV2
  hubble-metrics-server: :9965
  hubble-socket-path: /var/run/cilium/hubble.sock
  hubble-tls-cert-file: /var/lib/cilium/tls/hubble/server.crt
  hubble-tls-client-ca-files: /var/lib/cilium/tls/hubble/client-ca.crt
  hubble-tls-key-file: /var/lib/cilium/tls/hubble/server.key
  identity-allocation-mode: crd
  ingress-default-lb-mode: shared
  ingress-default-xff-num-trusted-hops: '0'
  ingress-hostnetwork-enabled: 'false'
  ingress-hostnetwork-shared-listener-port: '8080'
  ingress-lb-annotation-prefixes: lbipam.cilium.io nodeipam.cilium.io service.beta.kubernetes.io service.kubernetes.io cloud.google.com
  ingress-secrets-namespace: cilium-secrets
  ingress-shared-lb-service-name: cilium-ingress
  install-iptables-rules: 'true'
  ipam: cluster-pool
  kube-proxy-replacement: 'true'
  kube-proxy-replacement-healthz-bind-address: :10256
  monitor-aggregation: medium
  monitor-aggregation-flags: all
  monitor-aggregation-interval: 5s
  nodes-gc-interval: 5m0s
  operator-api-serve-addr: 127.0.0.1:9234
  operator-prometheus-serve-addr: :9963
  preallocate-bpf-maps: 'false'
  prometheus-serve-addr: :9962
  proxy-prometheus-port: '9964'
  remove-cilium-node-taints: 'true'
  routing-mode: tunnel
  set-cilium-is-up-condition: 'true'
  tunnel-port: '8472'
  tunnel-protocol: vxlan
  write-cni-conf-when-ready: /host/etc/cni/net.d/05-cilium.conflist
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: cilium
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
  name: coredns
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
      "apiserver.host": "43c4537e",
      "cilium.gatewayApi.alpn": "b5bea41b",
      "cilium.gatewayApi.enable": "b5bea41b",
      "cilium.ingress.defaultClass": "b5bea41b",
      "cilium.ingress.enable": "b5bea41b",
      "cilium.ingress.mode": "cb73c0b0",
      "cilium.ingress.service.address": "5d598ac4",
      "cilium.ipPools.public.blocks": "7d0887fc",
      "cilium.l2Announcements.enable": "b5bea41b",
      "kubeProxy.enable": "fcbcf165",
      "kubernetesVersion": "9185795d"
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
      "Cilium's ConfigMap": "sha256:d1543225",
      "images.ciliumAgent": "sha256:9b66104c",
      "images.ciliumOperator": "sha256:4b558b2b",
      "images.coredns": "sha256:20898815",
      "images.python": "sha256:27abde9b",
      "the API server's endpoint": "sha256:6c73a05b",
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
      "cilium.extraConfig.enable-bpf-clock-probe": "true",
      "cilium.extraConfig.enable-ipsec": "false",
      "cilium.extraConfig.enable-ipv4-big-tcp": "false",
      "cilium.extraConfig.enable-ipv6-big-tcp": "false",
      "cilium.extraConfig.identity-allocation-mode": "crd",
      "cilium.extraConfig.ipv4-range": "auto",
      "cilium.extraConfig.ipv6-range": "auto",
      "cilium.extraConfig.max-connected-clusters": "255",
      "cilium.extraConfig.restore": "true",
      "cilium.extraConfig.underlay-protocol": "ipv4",
      "cilium.ipPools": "192.0.2.16-192.0.2.31",
      "cilium.ipam": "cluster-pool",
      "cilium.kubeProxyReplacement": "full",
      "cilium.l2Announcements.enable": "true",
      "cilium.loadBalancer.algorithm": "random",
      "cilium.loadBalancer.mode": "snat",
      "cilium.masquerade": "bpf",
      "cilium.mtu": "detected",
      "cilium.nodeMaskSize": "24",
      "cilium.routingMode": "tunnel",
      "cilium.socketLbHostNamespaceOnly": "false",
      "cilium.tunnelPort": "8472",
      "cilium.tunnelProtocol": "vxlan",
      "cilium.version": "1.18.17",
      "clusterDomainSuffix": "cluster.local",
      "clusterName": "default",
      "coredns": "ours",
      "coredns.serviceIp": "10.3.0.10",
      "coredns.serviceName": "coredns",
      "images.coredns": "coredns:v1.13.1",
      "kubeProxy": "off",
      "networking": "cilium",
      "podCidr": "10.20.0.0/14",
      "protect": "none",
      "serviceCidr": "10.3.0.0/16"
     },
     "workloads": [
      "cilium.operator",
      "cilium.agent",
      "coredns",
      "monitors.serviceMap",
      "monitors.dns"
     ],
     "written": {
      "defaults": {
       "cilium.gatewayApi.alpn": "false",
       "cilium.gatewayApi.enable": "false",
       "cilium.ingress.defaultClass": "false",
       "cilium.ingress.enable": "false",
       "cilium.ingress.mode": "dedicated",
       "cilium.ipPools.*.blocks": "",
       "cilium.l2Announcements.enable": "false",
       "kubeProxy.enable": "true",
       "kubernetesVersion": "1.36.2"
      },
      "values": {
       "apiserver.host": "api.example.com",
       "cilium.gatewayApi.alpn": "true",
       "cilium.gatewayApi.enable": "true",
       "cilium.ingress.defaultClass": "true",
       "cilium.ingress.enable": "true",
       "cilium.ingress.mode": "shared",
       "cilium.ingress.service.address": "192.0.2.20",
       "cilium.ipPools.*.blocks": "public=192.0.2.16/28",
       "cilium.l2Announcements.enable": "true",
       "kubeProxy.enable": "false",
       "kubernetesVersion": "1.33.5"
      }
     }
    }
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: eyewall-rollout
  namespace: kube-system
---
apiVersion: v1
data:
  apiserver-host: api.example.com
  apiserver-port: '6443'
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: in-cluster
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
        server: "https://api.example.com:6443"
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
  name: service-name-resolution-detector
  namespace: kube-system
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/part-of: cilium
    cilium.io/ingress: 'true'
  name: cilium-ingress
  namespace: kube-system
spec:
  allocateLoadBalancerNodePorts: true
  externalTrafficPolicy: Cluster
  loadBalancerIP: 192.0.2.20
  ports:
  - name: http
    port: 80
    protocol: TCP
  - name: https
    port: 443
    protocol: TCP
  type: LoadBalancer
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
    k8s-app: coredns
    kubernetes.io/name: CoreDNS
  name: coredns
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
    k8s-app: coredns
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
    name: cilium-operator
  name: cilium-operator
  namespace: kube-system
spec:
  replicas: 1
  selector:
    matchLabels:
      name: cilium-operator
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        eyewall.io/config-hash: d1543225b3a5db37
        eyewall.io/endpoint-hash: 50329bc2742440e7
        prometheus.io/port: '9963'
        prometheus.io/scrape: 'true'
      labels:
        name: cilium-operator
    spec:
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
              name: cilium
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
          name: metrics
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
      enableServiceLinks: false
      hostNetwork: true
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-cluster-critical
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
          name: cilium
        name: config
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
          value: '{"agent_container": "cilium-agent", "agent_options": {"external_ips": false, "internal_traffic_policy":
            true, "ipv4": true, "ipv6": false, "kube_proxy_replacement": true, "node_port": false, "service_proxy_name": "",
            "terminating_endpoints": true, "topology": false}, "agent_selector": "k8s-app=cilium-agent", "all_services": false,
            "check_kernel": true, "command": ["sh", "-c", "cilium-dbg service list -o json && cilium-dbg bpf lb list -o json"],
            "concurrency": 16, "confirm_seconds": 5, "report_annotation": "eyewall.io/service-map-report", "report_labels":
            {"app.kubernetes.io/name": "cilium-service-map-monitor"}, "services": ["kube-system/coredns"], "timeout_seconds":
            10}'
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
    k8s-app: coredns
    kubernetes.io/name: CoreDNS
  name: coredns
  namespace: kube-system
spec:
  replicas: 2
  selector:
    matchLabels:
      k8s-app: coredns
      tier: control-plane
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
        k8s-app: coredns
        tier: control-plane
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
            k8s-app: coredns
            tier: control-plane
        matchLabelKeys:
        - pod-template-hash
        maxSkew: 1
        nodeTaintsPolicy: Honor
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: DoNotSchedule
      volumes:
      - configMap:
          name: coredns
        name: config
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
    k8s-app: cilium
  name: cilium
  namespace: kube-system
spec:
  selector:
    matchLabels:
      k8s-app: cilium-agent
  template:
    metadata:
      annotations:
        eyewall.io/config-hash: d1543225b3a5db37
        eyewall.io/endpoint-hash: 50329bc2742440e7
        kubectl.kubernetes.io/default-container: cilium-agent
        prometheus.io/port: '9962'
        prometheus.io/scrape: 'true'
      labels:
        k8s-app: cilium-agent
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - --config-dir=/tmp/cilium/config-map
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
            port: 9876
          periodSeconds: 30
          timeoutSeconds: 5
        name: cilium-agent
        ports:
        - containerPort: 4244
          name: peer-service
          protocol: TCP
        - containerPort: 9962
          name: metrics
          protocol: TCP
        - containerPort: 9964
          name: envoy-metrics
          protocol: TCP
        - containerPort: 9965
          name: hubble-metrics
          protocol: TCP
        - containerPort: 9876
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
            port: 9876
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
            port: 9876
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
          name: config
          readOnly: true
        - mountPath: /host/etc/cni/net.d
          name: cni-conf-dir
        - mountPath: /var/lib/cilium/tls/hubble
          name: hubble-tls
          readOnly: true
        - mountPath: /first-settings
          name: first-settings
      enableServiceLinks: false
      hostNetwork: true
      initContainers:
      - command:
        - /install-plugin.sh
        image: quay.io/cilium/cilium:v1.18.17
        name: install-cni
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
              name: cilium
              optional: true
        - name: CILIUM_BPF_STATE
          valueFrom:
            configMapKeyRef:
              key: clean-cilium-bpf-state
              name: cilium
              optional: true
        - name: WRITE_CNI_CONF_WHEN_READY
          valueFrom:
            configMapKeyRef:
              key: write-cni-conf-when-ready
              name: cilium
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
      serviceAccountName: cilium-agent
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
          path: /proc
          type: Directory
        name: hostproc
      - configMap:
          name: cilium
        name: config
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
        eyewall.io/endpoint-hash: 50329bc2742440e7
        prometheus.io/port: '8081'
        prometheus.io/scrape: 'true'
      labels:
        app: service-name-resolution-detector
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
            "record_type": "A", "service_names": ["coredns"], "outside_name": null, "fallback_resolvers": [], "control_plane":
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
apiVersion: cilium.io/v2alpha1
kind: CiliumL2AnnouncementPolicy
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: eyewall
spec:
  externalIPs: true
  loadBalancerIPs: true
---
apiVersion: cilium.io/v2
kind: CiliumLoadBalancerIPPool
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: public
spec:
  blocks:
  - cidr: 192.0.2.16/28
---
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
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
apiVersion: v1
kind: Endpoints
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: cilium-ingress
  namespace: kube-system
subsets:
- addresses:
  - ip: 192.192.192.192
  ports:
  - port: 9999
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: cilium
spec:
  controllerName: io.cilium/gateway-controller
  description: Gateways that Cilium serves
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  annotations:
    ingressclass.kubernetes.io/is-default-class: 'true'
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: cilium
spec:
  controller: cilium.io/ingress-controller
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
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
    k8s-app: coredns
    kubernetes.io/name: CoreDNS
  name: coredns
  namespace: kube-system
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      k8s-app: coredns
      tier: control-plane
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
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
  name: service-name-resolution-detector-lease
spec:
  policyName: service-name-resolution-detector-lease
  validationActions:
  - Deny
