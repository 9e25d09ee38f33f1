# Chained to the AWS VPC CNI, with the chart's pool over the Services' range, as on most such clusters.
objects:
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: aws-node, namespace: kube-system}
    spec:
      selector: {matchLabels: {k8s-app: aws-node}}
      template:
        metadata: {labels: {k8s-app: aws-node}}
        spec:
          hostNetwork: true
          tolerations: [{operator: Exists}]
          containers: [{name: aws-node, image: example.com/amazon-k8s-cni:v1}]
values:
  cni: {chainingMode: aws-cni, exclusive: false, enableRouteMTUForCNIChaining: true}
  routingMode: native
  ipv4NativeRoutingCIDR: 100.64.0.0/18
  ipam: {operator: {clusterPoolIPv4PodCIDRList: [10.0.0.0/8]}}
  operator: {unmanagedPodWatcher: {restart: false}}
intended: []
