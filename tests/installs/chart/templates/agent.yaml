{{- $image := printf "quay.io/cilium/cilium:v%s" .Chart.AppVersion }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cilium
  namespace: {{ .Release.Namespace }}
  labels: {k8s-app: cilium, {{ include "labels" "cilium-agent" }}}
spec:
  selector: {matchLabels: {k8s-app: cilium}}
  updateStrategy: {rollingUpdate: {maxUnavailable: 2}}
  template:
    metadata:
      labels: {k8s-app: cilium, {{ include "labels" "cilium-agent" }}}
    spec:
      hostNetwork: true
      serviceAccountName: cilium
      priorityClassName: system-node-critical
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{operator: Exists}]
      affinity: {podAntiAffinity: {{ include "sameNode" "k8s-app: cilium" }}}
      initContainers:
        - name: config
          image: {{ $image }}
          command: [cilium-dbg, build-config]
          env: {{- include "identity" . | nindent 12 }}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
        {{- range list "mount-cgroup" "apply-sysctl-overwrites" "mount-bpf-fs" "clean-cilium-state" "install-cni-binaries" }}
        - {name: {{ . }}, image: "{{ $image }}", command: ["true"]}
        {{- end }}
      containers:
        - name: cilium-agent
          image: {{ $image }}
          command: [cilium-agent]
          args: [--config-dir=/tmp/cilium/config-map]
          env: {{- include "identity" . | nindent 12 }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          readinessProbe: {httpGet: {host: 127.0.0.1, port: 9879, path: /healthz}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: cilium-run, mountPath: /var/run/cilium}
            - {name: etc-cni-netd, mountPath: /host/etc/cni/net.d}
            - {name: hubble-tls, mountPath: /var/lib/cilium/tls/hubble}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: cilium-run, hostPath: {path: /var/run/cilium}}
        - {name: cni-path, hostPath: {path: /opt/cni/bin}}
        - {name: etc-cni-netd, hostPath: {path: /etc/cni/net.d}}
        - name: clustermesh-secrets
          projected: {sources: [{secret: {name: cilium-clustermesh, optional: true}}]}
        - name: hubble-tls
          projected: {sources: [{secret: {name: hubble-server-certs, optional: true}}]}
