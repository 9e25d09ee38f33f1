{{- /* Something that Eyewall leaves over, and Hubble UI. */}}
{{- if .Values.dashboards.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: cilium-dashboard
  namespace: {{ .Release.Namespace }}
  labels: {grafana_dashboard: "1", {{ include "labels" "cilium-agent" }}}
data: {cilium-dashboard.json: "{}"}
{{- end }}
{{- if .Values.hubble.ui.enabled }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hubble-ui
  namespace: {{ .Release.Namespace }}
  labels: {k8s-app: hubble-ui, {{ include "labels" "hubble-ui" }}}
spec:
  selector: {matchLabels: {k8s-app: hubble-ui}}
  template:
    metadata:
      labels: {k8s-app: hubble-ui}
    spec:
      serviceAccountName: hubble-ui
      containers: [{name: frontend, image: quay.io/cilium/hubble-ui:v0.13.3}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: hubble-ui, namespace: {{ .Release.Namespace }}}
---
apiVersion: v1
kind: Service
metadata:
  name: hubble-ui
  namespace: {{ .Release.Namespace }}
  labels: {k8s-app: hubble-ui, {{ include "labels" "hubble-ui" }}}
spec:
  type: LoadBalancer
  selector: {k8s-app: hubble-ui}
  ports: [{name: http, port: 80, targetPort: 8081}]
{{- end }}
