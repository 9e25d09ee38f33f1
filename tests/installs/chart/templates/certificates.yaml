{{- /* An upgrade signs with the CA that it finds. */}}
{{- $authority := dict }}
{{- with lookup "v1" "Secret" .Release.Namespace "cilium-ca" }}
{{- $authority = buildCustomCert (index .data "ca.crt") (index .data "ca.key") }}
{{- else }}
{{- $authority = genCA "Cilium CA" 1095 }}
{{- end }}
apiVersion: v1
kind: Secret
metadata: {name: cilium-ca, namespace: {{ .Release.Namespace }}}
data: {ca.crt: {{ b64enc $authority.Cert }}, ca.key: {{ b64enc $authority.Key }}}
{{- $subjects := dict "hubble-server-certs" "*.default.hubble-grpc.cilium.io" }}
{{- if .Values.hubble.relay.enabled }}
{{- $_ := set $subjects "hubble-relay-client-certs" "*.hubble-relay.cilium.io" }}
{{- end }}
{{- range $name, $subject := $subjects }}
{{- $signed := genSignedCert $subject nil (list $subject) 365 $authority }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata: {name: {{ $name }}, namespace: {{ $.Release.Namespace }}}
data: {ca.crt: {{ b64enc $authority.Cert }}, tls.crt: {{ b64enc $signed.Cert }}, tls.key: {{ b64enc $signed.Key }}}
{{- end }}
