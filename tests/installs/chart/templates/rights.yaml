apiVersion: v1
kind: Namespace
metadata:
  name: cilium-secrets
  labels: {app.kubernetes.io/part-of: cilium}
{{- range $account := list "cilium" "cilium-operator" }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ $account }}, namespace: {{ $.Release.Namespace }}}
{{- end }}
{{- $grants := list
  (list "ClusterRole" "cilium" "" "cilium" "nodes" "list")
  (list "ClusterRole" "cilium-operator" "" "cilium-operator" "secrets" "list")
  (list "Role" "cilium-config-agent" .Release.Namespace "cilium" "configmaps" "get")
  (list "Role" "cilium-tlsinterception-secrets" "cilium-secrets" "cilium" "secrets" "get")
  (list "Role" "cilium-operator-tlsinterception-secrets" "cilium-secrets" "cilium-operator" "secrets" "create")
}}
{{- range $grants }}
{{- $kind := index . 0 }}{{ $name := index . 1 }}{{ $namespace := index . 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {name: {{ $name }}{{ with $namespace }}, namespace: {{ . }}{{ end }}}
rules: [{apiGroups: [""], resources: [{{ index . 4 }}], verbs: [{{ index . 5 }}]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {name: {{ $name }}{{ with $namespace }}, namespace: {{ . }}{{ end }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects: [{kind: ServiceAccount, name: {{ index . 3 }}, namespace: {{ $.Release.Namespace }}}]
{{- end }}
