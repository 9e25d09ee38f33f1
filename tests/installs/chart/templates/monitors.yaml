{{- /* The agents' ServiceMonitor, in a namespace of its own, and the Service that it selects. */}}
{{- with .Values.monitoredFrom }}
apiVersion: v1
kind: Service
metadata:
  name: cilium-agent
  namespace: {{ $.Release.Namespace }}
  labels: {k8s-app: cilium, {{ include "labels" "cilium-agent" }}}
spec:
  clusterIP: None
  selector: {k8s-app: cilium}
  ports: [{name: metrics, port: 9962, targetPort: prometheus}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: cilium-agent
  namespace: {{ . }}
  labels: {release: metrics, {{ include "labels" "cilium-agent" }}}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: cilium-agent}}
  namespaceSelector: {matchNames: [{{ $.Release.Namespace }}]}
  targetLabels: [k8s-app]
  endpoints:
    - port: metrics
      path: /metrics
      interval: 30s
      honorLabels: true
      relabelings: [{action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node, replacement: "${1}"}]
{{- end }}
