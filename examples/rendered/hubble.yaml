# Written by `make generate` from ../hubble.yaml.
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
  name: cilium-envoy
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
  name: hubble-ui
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
  name: hubble-ui
rules:
- apiGroups:
  - ''
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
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
  name: hubble-ui
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: hubble-ui
subjects:
- kind: ServiceAccount
  name: hubble-ui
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
kind: Secret
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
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
  name: hubble-relay-server-certs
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
  name: hubble-server-certs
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
  name: hubble-ui-client-certs
  namespace: kube-system
stringData:
  ca.crt: '[secret]'
  tls.crt: '[secret]'
  tls.key: '[secret]'
type: kubernetes.io/tls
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
  cluster-pool-ipv4-cidr: 10.244.0.0/16
  cluster-pool-ipv4-mask-size: '24'
  cni-exclusive: 'true'
  cni-log-file: /var/run/cilium/cilium-cni.log
  config-sources: '[{"kind":"config-map","namespace":"kube-system","name":"cilium"}]'
  debug: 'false'
  enable-bpf-clock-probe: 'true'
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
  enable-l2-neigh-discovery: 'true'
  enable-l7-proxy: 'true'
  enable-metrics: 'true'
  enable-node-port: 'true'
  enable-policy: default
  enable-session-affinity: 'true'
  enable-source-ip-verification: 'true'
  enable-well-known-identities: 'false'
  enable-xt-socket-fallback: 'true'
  envoy-default-log-level: warning
  envoy-keep-cap-netbindservice: 'true'
  external-envoy-proxy: 'true'
  http-stream-idle-timeout: '900'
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
  preallocate-bpf-maps: 'false'
  procfs: /host/proc
  prometheus-serve-addr: :9962
  proxy-connect-timeout: '5'
  proxy-idle-timeout-seconds: '120'
  proxy-max-connection-duration-seconds: '3600'
  proxy-max-requests-per-connection: '1000'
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
       "jsonFormat": {
        "level": "%l",
        "message": "%j"
       }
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
          "portValue": 9970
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
             "streamIdleTimeout": "900s"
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
             "streamIdleTimeout": "900s"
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
        "connectTimeout": "5s",
        "cleanupInterval": "5.500s",
        "typedExtensionProtocolOptions": {
         "envoy.extensions.upstreams.http.v3.HttpProtocolOptions": {
          "@type": "type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions",
          "commonHttpProtocolOptions": {
           "idleTimeout": "120s",
           "maxConnectionDuration": "3600s",
           "maxRequestsPerConnection": 1000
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
        "connectTimeout": "5s",
        "cleanupInterval": "5.500s",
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
           "idleTimeout": "120s",
           "maxConnectionDuration": "3600s",
           "maxRequestsPerConnection": 1000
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
        "connectTimeout": "5s",
        "cleanupInterval": "5.500s",
        "typedExtensionProtocolOptions": {
         "envoy.extensions.upstreams.http.v3.HttpProtocolOptions": {
          "@type": "type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions",
          "commonHttpProtocolOptions": {
           "idleTimeout": "120s",
           "maxConnectionDuration": "3600s",
           "maxRequestsPerConnection": 1000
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
        "connectTimeout": "5s",
        "cleanupInterval": "5.500s",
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
           "idleTimeout": "120s",
           "maxConnectionDuration": "3600s",
           "maxRequestsPerConnection": 1000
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
        "connectTimeout": "5s",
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
        "connectTimeout": "5s",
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
  name: cilium-service-map-monitor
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
      "cilium.envoy.capabilities": "789c41c1",
      "cilium.envoy.connectTimeoutSeconds": "ef2d127d",
      "cilium.envoy.daemonSet": "b5bea41b",
      "cilium.envoy.idleTimeoutSeconds": "2abaca49",
      "cilium.envoy.keepNetBindService": "b5bea41b",
      "cilium.envoy.logFormatJson.level": "abc56886",
      "cilium.envoy.logFormatJson.message": "2c8ac3e7",
      "cilium.envoy.logLevel": "c94f9df6",
      "cilium.envoy.maxConnectionDurationSeconds": "8b34042b",
      "cilium.envoy.maxRequestsPerConnection": "40510175",
      "cilium.envoy.metrics.port": "ee12444e",
      "cilium.envoy.resources.requests.cpu": "77f6187c",
      "cilium.envoy.resources.requests.memory": "a2d2054a",
      "cilium.envoy.streamIdleTimeoutSeconds": "bdc5d8a4",
      "cilium.hubble.relay.enable": "b5bea41b",
      "cilium.hubble.relay.metrics": "b5bea41b",
      "cilium.hubble.relay.service.annotations.lbipam.cilium.io/ips": "c6345d84",
      "cilium.hubble.relay.service.type": "e0b38069",
      "cilium.hubble.relay.tls.enable": "b5bea41b",
      "cilium.hubble.relay.tls.extraDnsNames": "c8894d2a",
      "cilium.hubble.relay.tls.extraIpAddresses": "d4e719cf",
      "cilium.hubble.relay.tls.mutual": "b5bea41b",
      "cilium.hubble.ui.backend.resources.limits.memory": "ca59077d",
      "cilium.hubble.ui.baseUrl": "8d152f98",
      "cilium.hubble.ui.enable": "b5bea41b",
      "cilium.hubble.ui.ingress.annotations.nginx.ingress.kubernetes.io/auth-url": "5f9b2f3c",
      "cilium.hubble.ui.ingress.className": "a1aaebe5",
      "cilium.hubble.ui.ingress.enable": "b5bea41b",
      "cilium.hubble.ui.ingress.hosts": "89aa8f99",
      "cilium.hubble.ui.ingress.tls": "ed66bc94",
      "cilium.hubble.ui.replicas": "d4735e3a",
      "cilium.hubble.ui.route.enable": "b5bea41b",
      "cilium.hubble.ui.route.hostnames": "cf616b9c",
      "cilium.hubble.ui.route.parents": "4be304fd",
      "cilium.privileged": "fcbcf165",
      "coredns.external": "b5bea41b",
      "coredns.serviceName": "9fd45c17",
      "distribution": "00665d7b",
      "kubeProxy.external": "b5bea41b",
      "kubernetesVersion": "9185795d",
      "podCidr": "b9fe5c8d",
      "serviceCidr": "1ad1474c"
     }
    }
  settings.json: |
    {
     "format": 1,
     "origins": {
      "cilium.kubeProxyReplacement": "kubeProxy",
      "cilium.nodeMaskSizeIpv6": "podCidr",
      "cilium.tunnelPort": "cilium.tunnelProtocol",
      "coredns.serviceIp": "serviceCidr"
     },
     "sources": {
      "Cilium's ConfigMap": "sha256:99c4d8d3",
      "Envoy's AppArmor profile": "sha256:60a33e6c",
      "Envoy's bootstrap and arguments": "sha256:b5ae68a8",
      "Envoy's placement": "sha256:899a4283",
      "images.ciliumAgent": "sha256:9b66104c",
      "images.ciliumEnvoy": "sha256:4432a4ad",
      "images.ciliumOperator": "sha256:4b558b2b",
      "images.hubbleRelay": "sha256:057ccba7",
      "images.hubbleUi": "sha256:5be78a89",
      "images.hubbleUiBackend": "sha256:49b71eb7",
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
      "cilium.ipPools": "",
      "cilium.ipam": "cluster-pool",
      "cilium.kubeProxyReplacement": "hybrid",
      "cilium.l2Announcements.enable": "false",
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
      "coredns": "external",
      "coredns.serviceIp": "10.96.0.10",
      "kubeProxy": "external",
      "networking": "cilium",
      "podCidr": "10.244.0.0/16",
      "protect": "none",
      "serviceCidr": "10.96.0.0/12"
     },
     "workloads": [
      "cilium.operator",
      "cilium.agent",
      "cilium.envoy",
      "cilium.hubble.relay",
      "cilium.hubble.ui",
      "monitors.serviceMap",
      "monitors.dns"
     ],
     "written": {
      "defaults": {
       "cilium.envoy.capabilities": "NET_ADMIN,SYS_ADMIN",
       "cilium.envoy.logFormatJson": "",
       "cilium.envoy.metrics.port": "9964",
       "cilium.hubble.relay.enable": "false",
       "cilium.hubble.relay.metrics": "false",
       "cilium.hubble.relay.service.annotations": "",
       "cilium.hubble.relay.service.type": "ClusterIP",
       "cilium.hubble.relay.tls.enable": "false",
       "cilium.hubble.relay.tls.extraDnsNames": "",
       "cilium.hubble.relay.tls.extraIpAddresses": "",
       "cilium.hubble.relay.tls.mutual": "false",
       "cilium.hubble.ui.baseUrl": "/",
       "cilium.hubble.ui.enable": "false",
       "cilium.hubble.ui.ingress.annotations": "",
       "cilium.hubble.ui.ingress.enable": "false",
       "cilium.hubble.ui.ingress.hosts": "",
       "cilium.hubble.ui.ingress.tls": "",
       "cilium.hubble.ui.replicas": "1",
       "cilium.hubble.ui.route.enable": "false",
       "cilium.hubble.ui.route.hostnames": "",
       "cilium.hubble.ui.route.parents": "",
       "cilium.privileged": "true",
       "coredns.external": "false",
       "coredns.serviceName": "coredns",
       "distribution": "typhoon",
       "kubeProxy.external": "false",
       "kubernetesVersion": "1.36.2",
       "podCidr": "10.20.0.0/14",
       "serviceCidr": "10.3.0.0/16"
      },
      "values": {
       "apiserver.host": "api.example.com",
       "cilium.envoy.capabilities": "BPF,NET_ADMIN,PERFMON",
       "cilium.envoy.connectTimeoutSeconds": "5",
       "cilium.envoy.daemonSet": "true",
       "cilium.envoy.idleTimeoutSeconds": "120",
       "cilium.envoy.keepNetBindService": "true",
       "cilium.envoy.logFormatJson": "level=%l,message=%j",
       "cilium.envoy.logLevel": "warning",
       "cilium.envoy.maxConnectionDurationSeconds": "3600",
       "cilium.envoy.maxRequestsPerConnection": "1000",
       "cilium.envoy.metrics.port": "9970",
       "cilium.envoy.resources.requests.cpu": "50m",
       "cilium.envoy.resources.requests.memory": "128Mi",
       "cilium.envoy.streamIdleTimeoutSeconds": "900",
       "cilium.hubble.relay.enable": "true",
       "cilium.hubble.relay.metrics": "true",
       "cilium.hubble.relay.service.annotations": "lbipam.cilium.io/ips=192.0.2.40",
       "cilium.hubble.relay.service.type": "LoadBalancer",
       "cilium.hubble.relay.tls.enable": "true",
       "cilium.hubble.relay.tls.extraDnsNames": "relay.example.com",
       "cilium.hubble.relay.tls.extraIpAddresses": "192.0.2.40",
       "cilium.hubble.relay.tls.mutual": "true",
       "cilium.hubble.ui.backend.resources.limits.memory": "512Mi",
       "cilium.hubble.ui.baseUrl": "/hubble/",
       "cilium.hubble.ui.enable": "true",
       "cilium.hubble.ui.ingress.annotations": "nginx.ingress.kubernetes.io/auth-url=https://login.example.com/check",
       "cilium.hubble.ui.ingress.className": "internal",
       "cilium.hubble.ui.ingress.enable": "true",
       "cilium.hubble.ui.ingress.hosts": "tools.example.com",
       "cilium.hubble.ui.ingress.tls": "{hosts=tools.example.com secretName=tools-tls}",
       "cilium.hubble.ui.replicas": "2",
       "cilium.hubble.ui.route.enable": "true",
       "cilium.hubble.ui.route.hostnames": "hubble.example.com",
       "cilium.hubble.ui.route.parents": "{name=internal namespace=gateways sectionName=https}",
       "cilium.privileged": "false",
       "coredns.external": "true",
       "coredns.serviceName": "kube-dns",
       "distribution": "kubeadm",
       "kubeProxy.external": "true",
       "kubernetesVersion": "1.33.5",
       "podCidr": "10.244.0.0/16",
       "serviceCidr": "10.96.0.0/12"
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
  config.yaml: |
    cluster-name: "default"
    peer-service: "hubble-peer.kube-system.svc.cluster.local.:443"
    listen-address: ":4245"
    gops: false
    tls-hubble-client-cert-file: "/var/lib/hubble-relay/tls/tls.crt"
    tls-hubble-client-key-file: "/var/lib/hubble-relay/tls/tls.key"
    tls-hubble-server-ca-files: "/var/lib/hubble-relay/tls/ca.crt"
    tls-relay-server-cert-file: "/var/lib/hubble-relay/tls/server.crt"
    tls-relay-server-key-file: "/var/lib/hubble-relay/tls/server.key"
    tls-relay-client-ca-files: "/var/lib/hubble-relay/tls/ca.crt"
    metrics-listen-address: ":9966"
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: hubble-relay-config
  namespace: kube-system
---
apiVersion: v1
data:
  nginx.conf: |
    server {
        listen 0.0.0.0:8081;
        # A redirect must not name this port, which no client sees.
        absolute_redirect off;
        server_tokens off;

        location = /healthz {
            access_log off;
            return 204;
        }

        location /hubble/api/ {
            proxy_pass http://127.0.0.1:8090/api/;
            proxy_http_version 1.1;
            proxy_set_header Host $host;
            proxy_set_header X-Real-IP $remote_addr;
        }

        location /hubble/ {
            alias /app/;
            # Any other path is a view that the page draws itself.
            try_files $uri /hubble/index.html;
            # The page finds its scripts and the API from this tag.
            sub_filter '<base href="/"' '<base href="/hubble/"';
        }

        location / {
            return 302 /hubble/;
        }
    }
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: hubble-ui-nginx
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
    prometheus.io/port: '9970'
    prometheus.io/scrape: 'true'
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/name: cilium-envoy
    app.kubernetes.io/part-of: cilium
    io.cilium/app: proxy
    k8s-app: cilium-envoy
  name: cilium-envoy
  namespace: kube-system
spec:
  clusterIP: None
  ports:
  - name: envoy-metrics
    port: 9970
    protocol: TCP
    targetPort: 9970
  selector:
    k8s-app: cilium-envoy
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    k8s-app: cilium-agent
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
    k8s-app: cilium-agent
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    lbipam.cilium.io/ips: 192.0.2.40
    prometheus.io/port: '9966'
    prometheus.io/scrape: 'true'
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    k8s-app: hubble-relay
  name: hubble-relay
  namespace: kube-system
spec:
  ipFamilyPolicy: SingleStack
  ports:
  - port: 443
    protocol: TCP
    targetPort: grpc
  selector:
    k8s-app: hubble-relay
  type: LoadBalancer
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    k8s-app: hubble-relay
  name: hubble-relay-metrics
  namespace: kube-system
spec:
  clusterIP: None
  ports:
  - name: metrics
    port: 9966
    protocol: TCP
    targetPort: prometheus
  selector:
    k8s-app: hubble-relay
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/name: hubble-ui
    app.kubernetes.io/part-of: cilium
    k8s-app: hubble-ui
  name: hubble-ui
  namespace: kube-system
spec:
  ipFamilyPolicy: SingleStack
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: 8081
  selector:
    k8s-app: hubble-ui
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
        eyewall.io/config-hash: 99c4d8d3b668b48c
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
          value: '{"agent_container": "cilium-agent", "agent_options": {"external_ips": true, "internal_traffic_policy": true,
            "ipv4": true, "ipv6": false, "kube_proxy_replacement": false, "node_port": true, "service_proxy_name": "", "terminating_endpoints":
            true, "topology": false}, "agent_selector": "k8s-app=cilium-agent", "all_services": false, "check_kernel": true,
            "command": ["sh", "-c", "cilium-dbg service list -o json && cilium-dbg bpf lb list -o json"], "concurrency": 16,
            "confirm_seconds": 5, "report_annotation": "eyewall.io/service-map-report", "report_labels": {"app.kubernetes.io/name":
            "cilium-service-map-monitor"}, "services": ["kube-system/kube-dns"], "timeout_seconds": 10}'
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
  labels:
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
        eyewall.io/config-hash: bd927230338f18be
        prometheus.io/port: '9966'
        prometheus.io/scrape: 'true'
      labels:
        k8s-app: hubble-relay
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchLabels:
                k8s-app: cilium-agent
            topologyKey: kubernetes.io/hostname
      automountServiceAccountToken: false
      containers:
      - args:
        - serve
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
        - containerPort: 9966
          name: prometheus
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
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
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
                path: tls.crt
              - key: tls.key
                path: tls.key
              - key: ca.crt
                path: ca.crt
              name: hubble-relay-client-certs
          - secret:
              items:
              - key: tls.crt
                path: server.crt
              - key: tls.key
                path: server.key
              name: hubble-relay-server-certs
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/name: hubble-ui
    app.kubernetes.io/part-of: cilium
    k8s-app: hubble-ui
  name: hubble-ui
  namespace: kube-system
spec:
  replicas: 2
  selector:
    matchLabels:
      k8s-app: hubble-ui
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        eyewall.io/config-hash: b9db53eb1010709a
      labels:
        app.kubernetes.io/name: hubble-ui
        app.kubernetes.io/part-of: cilium
        k8s-app: hubble-ui
    spec:
      automountServiceAccountToken: true
      containers:
      - image: quay.io/cilium/hubble-ui:v0.13.6
        livenessProbe:
          httpGet:
            path: /healthz
            port: 8081
          timeoutSeconds: 3
        name: frontend
        ports:
        - containerPort: 8081
          name: http
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /healthz
            port: 8081
          timeoutSeconds: 3
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsGroup: 1001
          runAsNonRoot: true
          runAsUser: 1001
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/nginx/conf.d/default.conf
          name: hubble-ui-nginx-conf
          readOnly: true
          subPath: nginx.conf
        - mountPath: /tmp
          name: tmp-dir
      - env:
        - name: EVENTS_SERVER_PORT
          value: '8090'
        - name: FLOWS_API_ADDR
          value: hubble-relay:443
        - name: TLS_TO_RELAY_ENABLED
          value: 'true'
        - name: TLS_RELAY_SERVER_NAME
          value: ui.hubble-relay.cilium.io
        - name: TLS_RELAY_CA_CERT_FILES
          value: /var/lib/hubble-ui/certs/hubble-relay-ca.crt
        - name: TLS_RELAY_CLIENT_CERT_FILE
          value: /var/lib/hubble-ui/certs/client.crt
        - name: TLS_RELAY_CLIENT_KEY_FILE
          value: /var/lib/hubble-ui/certs/client.key
        image: quay.io/cilium/hubble-ui-backend:v0.13.6
        name: backend
        ports:
        - containerPort: 8090
          name: grpc
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 8090
        resources:
          limits:
            memory: 512Mi
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsGroup: 1001
          runAsNonRoot: true
          runAsUser: 1001
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /var/lib/hubble-ui/certs
          name: hubble-ui-client-certs
          readOnly: true
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 1001
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: hubble-ui
      volumes:
      - configMap:
          name: hubble-ui-nginx
        name: hubble-ui-nginx-conf
      - emptyDir:
          sizeLimit: 256Mi
        name: tmp-dir
      - name: hubble-ui-client-certs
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
                path: hubble-relay-ca.crt
              name: hubble-ui-client-certs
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
        eyewall.io/config-hash: 99c4d8d3b668b48c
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
          capabilities:
            add:
            - CHOWN
            - DAC_OVERRIDE
            - FOWNER
            - IPC_LOCK
            - KILL
            - NET_ADMIN
            - NET_RAW
            - SETGID
            - SETUID
            - SYSLOG
            - SYS_ADMIN
            - SYS_MODULE
            - SYS_RESOURCE
            drop:
            - ALL
          seLinuxOptions:
            level: s0
            type: spc_t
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
          mountPropagation: HostToContainer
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
        - mountPath: /var/run/cilium/envoy/sockets
          name: envoy-sockets
        - mountPath: /host/proc/sys/net
          name: proc-sys-net
        - mountPath: /host/proc/sys/kernel
          name: proc-sys-kernel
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
          capabilities:
            add:
            - DAC_OVERRIDE
            drop:
            - ALL
          seLinuxOptions:
            level: s0
            type: spc_t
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
          capabilities:
            add:
            - DAC_OVERRIDE
            - SYS_ADMIN
            - SYS_CHROOT
            - SYS_PTRACE
            drop:
            - ALL
          seLinuxOptions:
            level: s0
            type: spc_t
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
          capabilities:
            add:
            - DAC_OVERRIDE
            - SYS_ADMIN
            - SYS_CHROOT
            - SYS_PTRACE
            drop:
            - ALL
          seLinuxOptions:
            level: s0
            type: spc_t
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /hostproc
          name: hostproc
        - mountPath: /hostbin
          name: cni-bin-dir
      - command:
        - bash
        - -ec
        - grep -q " /sys/fs/bpf bpf " /proc/mounts || mount -t bpf bpf /sys/fs/bpf
        image: quay.io/cilium/cilium:v1.18.17
        name: mount-bpf-fs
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
          mountPropagation: Bidirectional
          name: sys-fs-bpf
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
          capabilities:
            add:
            - NET_ADMIN
            - SYS_ADMIN
            - SYS_MODULE
            - SYS_RESOURCE
            drop:
            - ALL
          seLinuxOptions:
            level: s0
            type: spc_t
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
        appArmorProfile:
          type: Unconfined
        seccompProfile:
          type: Unconfined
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
          path: /var/run/cilium/envoy/sockets
          type: DirectoryOrCreate
        name: envoy-sockets
      - hostPath:
          path: /proc
          type: Directory
        name: hostproc
      - hostPath:
          path: /proc/sys/net
          type: Directory
        name: proc-sys-net
      - hostPath:
          path: /proc/sys/kernel
          type: Directory
        name: proc-sys-kernel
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
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/name: cilium-envoy
    app.kubernetes.io/part-of: cilium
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
        eyewall.io/config-hash: 7b430a70d5c96130
      labels:
        app.kubernetes.io/name: cilium-envoy
        app.kubernetes.io/part-of: cilium
        k8s-app: cilium-envoy
        name: cilium-envoy
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --keep-cap-net-bind-service
        - --
        - --base-id
        - '0'
        - --log-level
        - warning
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
        - containerPort: 9970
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
            cpu: 50m
            memory: 128Mi
        securityContext:
          capabilities:
            add:
            - BPF
            - NET_ADMIN
            - NET_BIND_SERVICE
            - PERFMON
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
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    app.kubernetes.io/name: hubble-ui
    app.kubernetes.io/part-of: cilium
    k8s-app: hubble-ui
  name: hubble-ui
  namespace: kube-system
spec:
  hostnames:
  - hubble.example.com
  parentRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: internal
    namespace: gateways
    sectionName: https
  rules:
  - backendRefs:
    - group: ''
      kind: Service
      name: hubble-ui
      port: 80
      weight: 1
    matches:
    - path:
        type: PathPrefix
        value: /hubble/
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    nginx.ingress.kubernetes.io/auth-url: https://login.example.com/check
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
    pulumi.com/skipAwait: 'true'
  labels:
    app.kubernetes.io/name: hubble-ui
    app.kubernetes.io/part-of: cilium
    k8s-app: hubble-ui
  name: hubble-ui
  namespace: kube-system
spec:
  ingressClassName: internal
  rules:
  - host: tools.example.com
    http:
      paths:
      - backend:
          service:
            name: hubble-ui
            port:
              name: http
        path: /hubble/
        pathType: Prefix
  tls:
  - hosts:
    - tools.example.com
    secretName: tools-tls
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
