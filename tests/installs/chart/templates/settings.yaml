apiVersion: v1
kind: ConfigMap
metadata: {name: cilium-config, namespace: {{ .Release.Namespace }}}
data:
  cluster-name: default
  cluster-id: "0"
  ipam: cluster-pool
  cluster-pool-ipv4-cidr: {{ join " " .Values.ipam.operator.clusterPoolIPv4PodCIDRList | quote }}
  cluster-pool-ipv4-mask-size: "24"
  enable-ipv4: "true"
  enable-ipv6: "false"
  routing-mode: tunnel
  tunnel-protocol: vxlan
  enable-ipv4-masquerade: "true"
  kube-proxy-replacement: "false"
  enable-l7-proxy: "true"
  external-envoy-proxy: {{ quote .Values.envoy.enabled }}
  enable-policy-secrets-sync: "true"
  policy-secrets-namespace: cilium-secrets
  policy-secrets-only-from-secrets-namespace: "true"
  write-cni-conf-when-ready: /host/etc/cni/net.d/05-cilium.conflist
  cni-exclusive: "true"
  cgroup-root: /run/cilium/cgroupv2
  procfs: /host/proc
  monitor-aggregation: medium
  operator-api-serve-addr: 127.0.0.1:9234
  enable-hubble: "true"
  hubble-listen-address: ":4244"
  hubble-disable-tls: "false"
  hubble-tls-cert-file: /var/lib/cilium/tls/hubble/server.crt
  hubble-tls-key-file: /var/lib/cilium/tls/hubble/server.key
  hubble-tls-client-ca-files: /var/lib/cilium/tls/hubble/client-ca.crt
  {{- with .Values.hubble.metrics.enabled }}
  hubble-metrics-server: ":9965"
  hubble-metrics: {{ join " " . | quote }}
  {{- end }}
  # The programs' own defaults, written out.
  debug: "false"
  identity-allocation-mode: crd
  enable-policy: default
  enable-sctp: "false"
  enable-vtep: "false"
  datapath-mode: veth
  {{- range $key, $value := .Values.extraConfig }}
  {{ $key }}: {{ quote $value }}
  {{- end }}
