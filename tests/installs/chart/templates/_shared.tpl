{{- define "labels" -}}
app.kubernetes.io/name: {{ . }}, app.kubernetes.io/part-of: cilium
{{- end }}

{{- /* Literal values, where Eyewall has references. A variable that ends up with both is invalid. */}}
{{- define "endpoint" -}}
{{- if .Values.k8sServiceHost -}}
- {name: KUBERNETES_SERVICE_HOST, value: {{ quote .Values.k8sServiceHost }}}
- {name: KUBERNETES_SERVICE_PORT, value: {{ quote .Values.k8sServicePort }}}
{{- end }}
{{- end }}

{{- define "identity" -}}
- {name: K8S_NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
- {name: CILIUM_K8S_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
{{ include "endpoint" . }}
{{- end }}

{{- /* One term of a pod's affinity, for a label written as `key: value`. */}}
{{- define "sameNode" -}}
{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: { {{- . -}} }}}]}
{{- end }}
