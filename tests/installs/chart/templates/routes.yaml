{{- if .Values.routes }}
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: cilium}
spec: {controllerName: io.cilium/gateway-controller, description: The chart's default}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: cilium
  annotations: {ingressclass.kubernetes.io/is-default-class: "true"}
spec: {controller: cilium.io/ingress-controller}
---
apiVersion: v1
kind: Service
metadata:
  name: cilium-ingress
  namespace: {{ .Release.Namespace }}
  labels: {cilium.io/ingress: "true"}
  annotations: {lbipam.cilium.io/ips: 192.0.2.20}
spec:
  type: LoadBalancer
  ports: [{name: http, port: 80, nodePort: 30080}, {name: https, port: 443}]
---
apiVersion: v1
kind: Endpoints
metadata: {name: cilium-ingress, namespace: {{ .Release.Namespace }}}
subsets: [{addresses: [{ip: 192.192.192.192}], ports: [{port: 9999}]}]
{{- end }}
