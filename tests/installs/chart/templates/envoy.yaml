{{- if .Values.envoy.enabled }}
apiVersion: v1
kind: ServiceAccount
metadata: {name: cilium-envoy, namespace: {{ .Release.Namespace }}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cilium-envoy-config, namespace: {{ .Release.Namespace }}}
data: {bootstrap-config.json: "{}"}
---
apiVersion: v1
kind: Service
metadata:
  name: cilium-envoy
  namespace: {{ .Release.Namespace }}
  labels: {k8s-app: cilium-envoy, io.cilium/app: proxy, {{ include "labels" "cilium-envoy" }}}
spec:
  clusterIP: None
  selector: {k8s-app: cilium-envoy}
  ports: [{name: envoy-metrics, port: 9964, targetPort: envoy-metrics}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cilium-envoy
  namespace: {{ .Release.Namespace }}
  labels: {k8s-app: cilium-envoy, name: cilium-envoy, {{ include "labels" "cilium-envoy" }}}
spec:
  selector: {matchLabels: {k8s-app: cilium-envoy}}
  template:
    metadata:
      labels: {k8s-app: cilium-envoy, name: cilium-envoy, {{ include "labels" "cilium-envoy" }}}
    spec:
      hostNetwork: true
      serviceAccountName: cilium-envoy
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{operator: Exists}]
      affinity:
        podAffinity: {{ include "sameNode" "k8s-app: cilium" }}
        podAntiAffinity: {{ include "sameNode" "k8s-app: cilium-envoy" }}
      containers:
        - name: cilium-envoy
          image: quay.io/cilium/cilium-envoy:v1.36.9-1782267392-edeb3f2af56c37c407efa1f63f0b32f595399bbc
          args: [--, -c /var/run/cilium/envoy/bootstrap-config.json, --base-id 0, --log-level info]
          env: {{- include "identity" . | nindent 12 }}
          ports: [{name: envoy-metrics, containerPort: 9964, hostPort: 9964}]
          volumeMounts: [{name: envoy-config, mountPath: /var/run/cilium/envoy/}]
      volumes: [{name: envoy-config, configMap: {name: cilium-envoy-config}}]
{{- end }}
