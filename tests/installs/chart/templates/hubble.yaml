apiVersion: v1
kind: Service
metadata:
  name: hubble-peer
  namespace: {{ .Release.Namespace }}
  labels: {k8s-app: cilium, {{ include "labels" "hubble-peer" }}}
spec:
  selector: {k8s-app: cilium}
  internalTrafficPolicy: Local
  ports: [{name: peer-service, port: 443, targetPort: 4244}]
{{- if .Values.hubble.metrics.enabled }}
---
apiVersion: v1
kind: Service
metadata:
  name: hubble-metrics
  namespace: {{ .Release.Namespace }}
  labels: {k8s-app: hubble, {{ include "labels" "hubble" }}}
spec:
  clusterIP: None
  selector: {k8s-app: cilium}
  ports: [{name: hubble-metrics, port: 9965, targetPort: hubble-metrics}]
{{- end }}
{{- if .Values.hubble.relay.enabled }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: hubble-relay, namespace: {{ .Release.Namespace }}}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata: {name: hubble-relay-config, namespace: {{ .Release.Namespace }}}
data:
  config.yaml: |
    listen-address: :4245
    disable-server-tls: true
---
apiVersion: v1
kind: Service
metadata:
  name: hubble-relay
  namespace: {{ .Release.Namespace }}
  labels: {k8s-app: hubble-relay, {{ include "labels" "hubble-relay" }}}
spec:
  selector: {k8s-app: hubble-relay}
  ports: [{port: 80, targetPort: grpc}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hubble-relay
  namespace: {{ .Release.Namespace }}
  labels: {k8s-app: hubble-relay, {{ include "labels" "hubble-relay" }}}
spec:
  replicas: 1
  selector: {matchLabels: {k8s-app: hubble-relay}}
  template:
    metadata:
      labels: {k8s-app: hubble-relay, {{ include "labels" "hubble-relay" }}}
    spec:
      serviceAccountName: hubble-relay
      nodeSelector: {kubernetes.io/os: linux}
      affinity: {podAffinity: {{ include "sameNode" "k8s-app: cilium" }}}
      containers:
        - name: hubble-relay
          image: quay.io/cilium/hubble-relay:v{{ .Chart.AppVersion }}
          args: [serve]
          ports: [{name: grpc, containerPort: 4245}]
          volumeMounts:
            - {name: config, mountPath: /etc/hubble-relay}
            - {name: tls, mountPath: /var/lib/hubble-relay/tls}
      volumes:
        - {name: config, configMap: {name: hubble-relay-config}}
        # A volume that ends up with this type and another is invalid.
        - {name: tls, projected: {sources: [{secret: {name: hubble-relay-client-certs}}]}}
{{- end }}
