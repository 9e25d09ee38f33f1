# Hubble UI with an Ingress, and Relay with mutual TLS, metrics and a node port.
values:
  hubble:
    relay:
      prometheus: {enabled: true}
      service: {type: NodePort}
      tls: {server: {enabled: true, mtls: true, extraDnsNames: [relay.example.com], extraIpAddresses: [192.0.2.7]}}
    ui:
      enabled: true
      replicas: 2
      baseUrl: /hubble/
      backend: {resources: {limits: {memory: 512Mi}}}
      service: {type: LoadBalancer, annotations: {lbipam.cilium.io/ips: 192.0.2.8}}
      ingress:
        enabled: true
        className: internal
        hosts: [hubble.example.com]
        tls: [{secretName: hubble-tls, hosts: [hubble.example.com]}]
        annotations: {example.com/login: required}
        labels: {team: network}
intended:
  - reason: nginx's configuration is Eyewall's own, and a hash of it restarts the pods when it changes.
    differences:
      - 'ConfigMap hubble-ui-nginx: data.nginx.conf: * -> *'
      - 'Deployment hubble-ui: pod.annotations.eyewall.io/config-hash: (none) -> *'
  - reason: The pod meets Pod Security's restricted level, with a read-only root. The user is the same.
    minors: ["1.18", "1.19", "1.20"]
    differences:
      - 'Deployment hubble-ui: pod.containers.<frontend|backend>.securityContext.<readOnlyRootFilesystem|runAsNonRoot>: (none) -> *'
      - 'Deployment hubble-ui: pod.containers.<frontend|backend>.securityContext.<runAsUser|runAsGroup>: (none) -> 1001'
  - reason: The same, where the chart gives the containers no security context.
    minors: ["1.17"]
    differences:
      - 'Deployment hubble-ui: pod.containers.<frontend|backend>.securityContext: (none) -> *'
  - reason: Each container names its user, and nginx only reads its configuration.
    differences:
      - 'Deployment hubble-ui: pod.securityContext.<runAsUser|runAsGroup>: 1001 -> (none)'
      - 'Deployment hubble-ui: pod.containers.frontend.mounts./etc/nginx/conf.d/default.conf.readOnly: (none) -> true'
  - reason: As in every other Deployment, it has requests and no Service variables, and the old pod serves until the new one is ready.
    differences:
      - 'Deployment hubble-ui: pod.containers.<frontend|backend>.resources.requests: (none) -> *'
      - 'Deployment hubble-ui: pod.enableServiceLinks: (none) -> false'
      - 'Deployment hubble-ui: spec.strategy.rollingUpdate.<maxSurge|maxUnavailable>: * -> *'
  - reason: The pod is ready once both containers listen. The health path does not depend on the base path.
    differences:
      - 'Deployment hubble-ui: pod.containers.backend.readinessProbe: (none) -> *"tcpSocket":{"port":8090}*'
      - 'Deployment hubble-ui: pod.containers.frontend.readinessProbe.httpGet.path: "/" -> "/healthz"'
      - 'Deployment hubble-ui: pod.containers.frontend.<livenessProbe|readinessProbe>.timeoutSeconds: 1 -> 3'
  - reason: Each container says so itself.
    minors: ["1.20"]
    differences:
      - 'Deployment hubble-ui: pod.securityContext.runAsNonRoot: true -> (none)'
  - reason: The backend asks the API server for namespaces and nothing else.
    differences:
      - 'Rights of hubble-ui: <componentstatuses|customresourcedefinitions.apiextensions.k8s.io|nodes|pods|services>: get list watch -> (none)'
  - reason: The same. Later charts drop these too.
    minors: ["1.17", "1.18"]
    differences:
      - 'Rights of hubble-ui: <*.cilium.io|networkpolicies.networking.k8s.io>: get list watch -> (none)'
  - reason: As in chart 1.20, the containers drop every capability.
    minors: ["1.18", "1.19"]
    differences:
      - 'Deployment hubble-ui: pod.containers.<frontend|backend>.securityContext.capabilities: (none) -> *'
  - reason: As in chart 1.20.
    minors: ["1.17", "1.18", "1.19"]
    differences:
      - 'Deployment hubble-ui: pod.securityContext.seccompProfile: (none) -> {"type":"RuntimeDefault"}'
      - 'Rights of hubble-ui: endpoints: get list watch -> (none)'
      - 'Deployment hubble-ui: pod.containers.frontend.mounts./tmp.emptyDir.sizeLimit: (none) -> "256Mi"'
