# Every pod setting, each on a workload that it suits. docs/pods.md explains them.
config:
  kubernetes:context: example
  eyewall:apiserver: {host: 192.0.2.10}
  eyewall:naming: upstream
  eyewall:kubernetesVersion: 1.33.5
  eyewall:commonLabels: {example.com/owner: network}
  eyewall:cilium:
    version: 1.18.17
    operatorDisruptionBudget: true
    agent:
      podLabels: {example.com/cost-centre: platform}
      podAnnotations: {example.com/log-parser: logfmt}
      extraArgs: [--log-opt=format=json]
      extraEnv:
        - name: GOMAXPROCS
          valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1}}
        - name: HOST_ADDRESS
          valueFrom: {fieldRef: {fieldPath: status.hostIP}}
      extraHostPathMounts:
        - name: flow-logs
          hostPath: /var/log/hubble
          hostPathType: DirectoryOrCreate
          mountPath: /var/log/hubble
          readOnly: false
          mountPropagation: HostToContainer
    envoy:
      extraArgs: [--concurrency 2]
    operator:
      dnsPolicy: ClusterFirstWithHostNet
      priorityClassName: system-node-critical
      imagePullSecrets: [{name: operator-mirror}]
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 50
              preference:
                matchExpressions:
                  - {key: node-role.kubernetes.io/control-plane, operator: Exists}
                  - {key: example.com/cores, operator: Gt, values: ["3"]}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {io.cilium/app: operator}}
              matchLabelKeys: [pod-template-hash]
      extraEnv:
        - {name: TZ, value: UTC}
        - {name: NO_PROXY, valueFrom: {configMapKeyRef: {name: proxy, key: exceptions, optional: true}}}
        - {name: HTTPS_PROXY, valueFrom: {secretKeyRef: {name: proxy, key: url, optional: true}}}
      extraVolumes:
        - name: identity
          projected:
            defaultMode: 256
            sources:
              - serviceAccountToken: {path: token, audience: example.com, expirationSeconds: 3600}
              - configMap: {name: trust, optional: true, items: [{key: ca.crt, path: ca.crt, mode: 292}]}
              - secret: {name: client, optional: true}
      extraVolumeMounts:
        - {name: identity, mountPath: /var/lib/identity, readOnly: true}
    hubble:
      relay:
        enable: true
        annotations: {example.com/runbook: "https://wiki.example.com/relay"}
        extraArgs: [--sort-buffer-len-max=200]
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions:
                    - {key: example.com/compute, operator: NotIn, values: [virtual]}
                  matchFields:
                    - {key: metadata.name, operator: NotIn, values: [appliance-1]}
          podAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - weight: 10
                podAffinityTerm:
                  topologyKey: topology.kubernetes.io/zone
                  namespaces: [monitoring]
                  namespaceSelector: {matchLabels: {example.com/purpose: monitoring}}
                  labelSelector:
                    matchExpressions: [{key: app, operator: In, values: [flow-collector]}]
                  mismatchLabelKeys: [example.com/tenant]
        extraVolumes:
          - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 16Mi}}
          - {name: dumps, persistentVolumeClaim: {claimName: relay-dumps, readOnly: false}}
        extraVolumeMounts:
          - {name: scratch, mountPath: /tmp}
          - {name: dumps, mountPath: /dumps, subPath: relay}
  eyewall:coredns:
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector: {matchLabels: {k8s-app: kube-dns}}
        matchLabelKeys: [pod-template-hash]
        minDomains: 2
        nodeAffinityPolicy: Honor
        nodeTaintsPolicy: Honor
    extraVolumes:
      - {name: zones, configMap: {name: zones, defaultMode: 292, optional: false, items: [{key: db.lab, path: db.lab}]}}
      - {name: keys, secret: {secretName: zone-keys, defaultMode: 292, optional: true, items: [{key: lab, path: lab.key}]}}
    extraVolumeMounts:
      - {name: zones, mountPath: /etc/zones, readOnly: true}
      - {name: keys, mountPath: /etc/zone-keys, readOnly: true}
  eyewall:kubeProxy:
    extraArgs: [--vmodule=proxier=2]
    extraVolumes: [{name: logs, hostPath: {path: /var/log/kube-proxy, type: DirectoryOrCreate}}]
    extraVolumeMounts: [{name: logs, mountPath: /var/log/kube-proxy, mountPropagation: HostToContainer}]
