apiVersion: apps/v1
kind: Deployment
metadata:
  name: cilium-operator
  namespace: {{ .Release.Namespace }}
  labels: {io.cilium/app: operator, name: cilium-operator, {{ include "labels" "cilium-operator" }}}
spec:
  replicas: {{ .Values.operator.replicas }}
  selector: {matchLabels: {io.cilium/app: operator, name: cilium-operator}}
  strategy: {rollingUpdate: {maxSurge: 25%, maxUnavailable: 50%}}
  template:
    metadata:
      labels: {io.cilium/app: operator, name: cilium-operator, {{ include "labels" "cilium-operator" }}}
    spec:
      hostNetwork: true
      serviceAccountName: cilium-operator
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists}]
      affinity: {podAntiAffinity: {{ include "sameNode" "io.cilium/app: operator" }}}
      containers:
        - name: cilium-operator
          image: quay.io/cilium/operator-generic:v{{ .Chart.AppVersion }}
          command: [cilium-operator-generic]
          args: [--config-dir=/tmp/cilium/config-map, --debug=$(CILIUM_DEBUG)]
          env: {{- include "identity" . | nindent 12 }}
            - {name: CILIUM_DEBUG, valueFrom: {configMapKeyRef: {name: cilium-config, key: debug, optional: true}}}
          ports: [{name: prometheus, containerPort: 9963, hostPort: 9963}]
          volumeMounts: [{name: cilium-config-path, mountPath: /tmp/cilium/config-map}]
      volumes: [{name: cilium-config-path, configMap: {name: cilium-config}}]
