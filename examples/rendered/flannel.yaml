# Written by `make generate` from ../flannel.yaml.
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
  name: flannel
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: kube-proxy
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
  name: flannel
rules:
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - get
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
  name: flannel
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: flannel
subjects:
- kind: ServiceAccount
  name: flannel
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  name: kube-proxy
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
        }
        prometheus :9153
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
      "image": "mirror.example.com/k8s/library/python:3.13.7-slim",
      "pullSecrets": [
       "mirror-login"
      ],
      "steps": [
       "new-pod",
       "small-packets",
       "large-packets",
       "new-service",
       "apiserver",
       "cluster-dns"
      ],
      "clusterDomain": "cluster.local",
      "outsideName": null,
      "stubZones": [],
      "usesCilium": false
     },
     "fingerprints": {
      "apiserver.localProxy": "44136fa3",
      "coredns.upstreams": "4f53cda1",
      "imagePullSecrets": "2948307a",
      "kubeProxy.mode": "ae456460",
      "kubernetesVersion": "8908cbc7",
      "networking": "305215d8",
      "registry": "b3e80023"
     }
    }
  settings.json: |
    {
     "format": 1,
     "origins": {
      "coredns.serviceIp": "serviceCidr",
      "images.coredns": "default",
      "images.flannel": "default"
     },
     "sources": {
      "images.coredns": "sha256:fb0d48d0",
      "images.flannel": "sha256:37218368",
      "images.flannelCni": "sha256:fe355208",
      "images.kubeProxy": "sha256:3c101379",
      "images.python": "sha256:147b25b4",
      "the API server's endpoint": "sha256:6c5003f4"
     },
     "values": {
      "apiserver.configMaps": "ours",
      "bootstrap.enable": "false",
      "clusterDomainSuffix": "cluster.local",
      "coredns": "ours",
      "coredns.serviceIp": "10.3.0.10",
      "coredns.serviceName": "coredns",
      "flannel.mtu": "detected",
      "flannel.tunnelPort": "8472",
      "images.coredns": "coredns:v1.13.1",
      "images.flannel": "flannel:v0.28.5",
      "kubeProxy": "ours",
      "kubeProxy.mode": "nftables",
      "kubernetesVersion": "1.34.3",
      "networking": "flannel",
      "podCidr": "10.20.0.0/14",
      "protect": "cni",
      "serviceCidr": "10.3.0.0/16"
     },
     "workloads": [
      "kubeProxy",
      "flannel",
      "coredns",
      "monitors.dns"
     ],
     "written": {
      "defaults": {
       "imagePullSecrets": "",
       "kubeProxy.mode": "iptables",
       "kubernetesVersion": "1.36.2",
       "networking": "cilium",
       "protect": "none"
      },
      "values": {
       "apiserver.localProxy.port": "6443",
       "coredns.upstreams": "",
       "imagePullSecrets": "mirror-login",
       "kubeProxy.mode": "nftables",
       "kubernetesVersion": "1.34.3",
       "networking": "flannel",
       "protect": "cni",
       "registry": "mirror.example.com/k8s"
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
  cni-conf.json: |
    {
      "name": "cbr0",
      "cniVersion": "0.3.1",
      "plugins": [
        {
          "type": "flannel",
          "delegate": {
            "hairpinMode": true,
            "isDefaultGateway": true
          }
        },
        {
          "type": "portmap",
          "capabilities": {
            "portMappings": true
          }
        }
      ]
    }
  net-conf.json: |
    {
      "Network": "10.20.0.0/14",
      "Backend": {
        "Type": "vxlan",
        "Port": 8472
      }
    }
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/patchFieldManager: eyewall
    pulumi.com/patchForce: 'true'
  labels:
    k8s-app: flannel
  name: flannel-config
  namespace: kube-system
---
apiVersion: v1
data:
  apiserver-host: 127.0.0.1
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
        server: "https://127.0.0.1:6443"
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
        eyewall.io/config-hash: 6a534ebd16aac1f9
      labels:
        k8s-app: coredns
        tier: control-plane
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - -conf
        - /etc/coredns/Corefile
        image: mirror.example.com/k8s/coredns/coredns:v1.13.1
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
      imagePullSecrets:
      - name: mirror-login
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
    k8s-app: flannel
  name: flannel
  namespace: kube-system
spec:
  minReadySeconds: 5
  selector:
    matchLabels:
      k8s-app: flannel
  template:
    metadata:
      annotations:
        eyewall.io/config-hash: 7c0bdcc892621bc6
        eyewall.io/endpoint-hash: 876dc0b302432694
      labels:
        k8s-app: flannel
    spec:
      automountServiceAccountToken: true
      containers:
      - command:
        - sh
        - -ec
        - |
          if [ ! -s /first-settings/endpoint ]; then
            mkdir -p /first-settings/config
            cp -L /etc/kube-flannel/* /first-settings/config/
            echo "$KUBERNETES_SERVICE_HOST $KUBERNETES_SERVICE_PORT" >/first-settings/endpoint
          fi
          read -r KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT </first-settings/endpoint
          ipv4= ipv6=
          for address in "${POD_IPS%,*}" "${POD_IPS#*,}"; do
            case $address in *:*) ipv6=$address ;; *) ipv4=$address ;; esac
          done
          [ -z "$ipv4" ] || set -- "$@" "--iface=$ipv4"
          exec "$@" --net-config-path=/first-settings/config/net-conf.json
        - sh
        - /opt/bin/flanneld
        - --ip-masq
        - --kube-subnet-mgr
        - --healthz-ip=127.0.0.1
        - --healthz-port=9876
        env:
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
        - name: POD_IPS
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIPs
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
        image: mirror.example.com/k8s/flannel/flannel:v0.28.5
        name: flannel
        readinessProbe:
          failureThreshold: 5
          httpGet:
            host: 127.0.0.1
            path: /healthz
            port: 9876
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 100m
            memory: 50Mi
        securityContext:
          capabilities:
            add:
            - NET_ADMIN
            - NET_RAW
          seLinuxOptions:
            level: s0
            type: spc_t
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/kube-flannel
          name: flannel-config
          readOnly: true
        - mountPath: /run/flannel
          name: run-flannel
        - mountPath: /run/xtables.lock
          name: xtables-lock
        - mountPath: /first-settings
          name: first-settings
      enableServiceLinks: false
      hostNetwork: true
      imagePullSecrets:
      - name: mirror-login
      initContainers:
      - command:
        - /bin/sh
        - -ec
        - |
          place() {
            cp "$1" /host/opt/cni/bin/.flannel-new
            mv /host/opt/cni/bin/.flannel-new "/host/opt/cni/bin/${1##*/}"
          }
          if [ -w /host/opt/cni/bin ]; then
            for plugin in /opt/cni/bin/*; do
              [ -e "/host/opt/cni/bin/${plugin##*/}" ] || place "$plugin"
            done
          fi
          printf '%s\n' "$CNI_NETWORK_CONFIG" >/host/etc/cni/net.d/.flannel-new
          mv /host/etc/cni/net.d/.flannel-new /host/etc/cni/net.d/10-flannel.conflist
        env:
        - name: CNI_NETWORK_CONFIG
          valueFrom:
            configMapKeyRef:
              key: cni-conf.json
              name: flannel-config
        image: mirror.example.com/k8s/poseidon/flannel-cni:v0.4.2
        name: install-cni
        resources:
          requests:
            cpu: 10m
            memory: 16Mi
        securityContext:
          allowPrivilegeEscalation: false
          seLinuxOptions:
            level: s0
            type: spc_t
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /host/opt/cni/bin
          name: cni-bin-dir
        - mountPath: /host/etc/cni/net.d
          name: cni-conf-dir
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: flannel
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
          name: flannel-config
        name: flannel-config
      - hostPath:
          path: /run/flannel
          type: DirectoryOrCreate
        name: run-flannel
      - hostPath:
          path: /opt/cni/bin
          type: DirectoryOrCreate
        name: cni-bin-dir
      - hostPath:
          path: /etc/cni/net.d
          type: DirectoryOrCreate
        name: cni-conf-dir
      - hostPath:
          path: /run/xtables.lock
          type: FileOrCreate
        name: xtables-lock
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
    k8s-app: kube-proxy
    tier: node
  name: kube-proxy
  namespace: kube-system
spec:
  selector:
    matchLabels:
      k8s-app: kube-proxy
      tier: node
  template:
    metadata:
      annotations:
        eyewall.io/endpoint-hash: 876dc0b302432694
      labels:
        k8s-app: kube-proxy
        tier: node
    spec:
      automountServiceAccountToken: true
      containers:
      - command:
        - kube-proxy
        - --cluster-cidr=10.20.0.0/14
        - --hostname-override=$(NODE_NAME)
        - --kubeconfig=/etc/kubernetes/kubeconfig
        - --master=$(KEPT_ENDPOINT)
        - --bind-address=0.0.0.0
        - --healthz-bind-address=0.0.0.0:10256
        - --metrics-bind-address=0.0.0.0:10249
        - --proxy-mode=nftables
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
        image: mirror.example.com/k8s/kube-proxy:v1.34.3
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
      enableServiceLinks: false
      hostNetwork: true
      imagePullSecrets:
      - name: mirror-login
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: kube-proxy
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
        eyewall.io/endpoint-hash: 876dc0b302432694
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
        image: mirror.example.com/k8s/library/python:3.13.7-slim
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
      imagePullSecrets:
      - name: mirror-login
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
