"""A Typhoon cluster's network objects, cut down to what adoption meets.

Names, selectors, roles and the guarded Cilium keys are Typhoon's. So are the fields that Eyewall drops or gives another
shape: dead keys, `exec` probes, narrow tolerations and CoreDNS's `reload`.
"""

import json

POD_CIDR = "10.20.0.0/14"
DNS_ADDRESS = "10.3.0.10"
RBAC = "rbac.authorization.k8s.io"
_API_VERSIONS = {"DaemonSet": "apps/v1", "Deployment": "apps/v1"}


def manifest(kind, name, **fields):
    if kind.startswith("ClusterRole"):
        return {"apiVersion": f"{RBAC}/v1", "kind": kind, "metadata": {"name": name}, **fields}
    metadata = {"name": name, "namespace": "kube-system"}
    return {"apiVersion": _API_VERSIONS.get(kind, "v1"), "kind": kind, "metadata": metadata, **fields}


def workload(kind, name, selector, container, taints=(), **pod):
    keys = ["node-role.kubernetes.io/controller", "node.kubernetes.io/not-ready", *taints]
    pod = {
        "hostNetwork": True,
        "tolerations": [{"key": key, "operator": "Exists"} for key in keys],
        "containers": [container],
        **pod,
    }
    template = {"metadata": {"labels": selector}, "spec": pod}
    return manifest(kind, name, spec={"selector": {"matchLabels": selector}, "template": template})


def account(name, role, rules=None):
    subject = {"kind": "ServiceAccount", "name": name, "namespace": "kube-system"}
    reference = {"apiGroup": RBAC, "kind": "ClusterRole", "name": role}
    binding = manifest("ClusterRoleBinding", role if rules else name, roleRef=reference, subjects=[subject])
    return [manifest("ServiceAccount", name), binding, *([manifest("ClusterRole", role, rules=rules)] if rules else [])]


def _rule(group, resource, *verbs):
    return [{"apiGroups": [group], "resources": [resource], "verbs": list(verbs)}]


def _config_volume(config_map, path, name="config"):
    return [{"name": name, "mountPath": path}], [{"name": name, "configMap": {"name": config_map}}]


def endpoint(host, port):
    kubeconfig = json.dumps({"clusters": [{"name": "local", "cluster": {"server": f"https://{host}:{port}"}}]})
    return [
        manifest("ConfigMap", "in-cluster", data={"apiserver-host": host, "apiserver-port": str(port)}),
        manifest("ConfigMap", "kubeconfig-in-cluster", data={"kubeconfig": kubeconfig}),
    ]


def cilium(version="1.18.9", **keys):
    options = {
        "agent-health-port": "9876",
        "bpf-lb-sock": "true",
        "cluster-id": "0",
        "cluster-name": "default",
        "cluster-pool-ipv4-cidr": POD_CIDR,
        "cluster-pool-ipv4-mask-size": "24",
        "debug": "false",
        "disable-cnp-status-updates": "true",
        "enable-bpf-clock-probe": "true",
        "enable-bpf-masquerade": "true",
        "enable-ipv4": "true",
        "enable-ipv6": "false",
        "enable-node-port": "true",
        "identity-allocation-mode": "crd",
        "ipam": "cluster-pool",
        "kube-proxy-replacement": "true",
        "kube-proxy-replacement-healthz-bind-address": ":10256",
        "routing-mode": "tunnel",
        "tunnel": "vxlan",
        **keys,
    }
    mounts, volumes = _config_volume("cilium", "/tmp/cilium/config-map")
    env = [
        {
            "name": f"KUBERNETES_SERVICE_{part.upper()}",
            "valueFrom": {"configMapKeyRef": {"name": "in-cluster", "key": f"apiserver-{part}"}},
        }
        for part in ("host", "port")
    ]
    status = {"exec": {"command": ["cilium", "status", "--brief"]}, "timeoutSeconds": 5}
    agent = {
        "name": "cilium-agent",
        "image": f"quay.io/cilium/cilium:v{version}",
        "command": ["cilium-agent"],
        "args": ["--config-dir=/tmp/cilium/config-map"],
        "env": env,
        "ports": [{"name": "health", "containerPort": 9876}],
        "lifecycle": {"preStop": {"exec": {"command": ["/cni-uninstall.sh"]}}},
        "livenessProbe": status | {"initialDelaySeconds": 120},
        "readinessProbe": status,
        "securityContext": {"privileged": True},
        "volumeMounts": mounts,
    }
    operator = {
        "name": "cilium-operator",
        "image": f"quay.io/cilium/operator-generic:v{version}",
        "args": ["--config-dir=/tmp/cilium/config-map", "--debug=$(CILIUM_DEBUG)"],
        "env": [*env, {"name": "CILIUM_DEBUG", "valueFrom": {"configMapKeyRef": {"name": "cilium", "key": "debug"}}}],
        "ports": [{"name": "health", "containerPort": 9234}],
        "volumeMounts": mounts,
    }
    deployment = workload("Deployment", "cilium-operator", {"name": "cilium-operator"}, operator, volumes=volumes)
    deployment["spec"]["strategy"] = {"rollingUpdate": {"maxUnavailable": 1}}
    definitions = _rule("apiextensions.k8s.io", "customresourcedefinitions", "create", "get", "update")
    return [
        *account("cilium-agent", "cilium-agent", definitions),
        *account("cilium-operator", "cilium-operator", definitions),
        manifest("ConfigMap", "cilium", data=options),
        workload("DaemonSet", "cilium", {"k8s-app": "cilium-agent"}, agent, volumes=volumes),
        deployment,
    ]


def flannel(taints=(), **backend):
    network = {"Network": POD_CIDR, "Backend": {"Type": "vxlan", "Port": 8472, **backend}}
    data = {"cni-conf.json": json.dumps({"name": "cbr0"}), "net-conf.json": json.dumps(network, indent=2)}
    mounts, volumes = _config_volume("flannel-config", "/etc/kube-flannel/", "flannel-config")
    container = {
        "name": "flannel",
        "image": "docker.io/flannel/flannel:v0.27.0",
        "command": ["/opt/bin/flanneld", "--ip-masq", "--kube-subnet-mgr"],
        "securityContext": {"privileged": True},
        "volumeMounts": mounts,
    }
    return [
        *account("flannel", "flannel", _rule("", "nodes", "list", "watch")),
        manifest("ConfigMap", "flannel-config", data=data),
        workload("DaemonSet", "flannel", {"k8s-app": "flannel"}, container, taints, volumes=volumes),
    ]


def kube_proxy(taints=()):
    mounts, volumes = _config_volume("kubeconfig-in-cluster", "/etc/kubernetes", "kubeconfig")
    container = {
        "name": "kube-proxy",
        "image": "registry.k8s.io/kube-proxy:v1.34.3",
        "command": ["kube-proxy", f"--cluster-cidr={POD_CIDR}", "--proxy-mode=ipvs"],
        "ports": [{"name": "metrics", "containerPort": 10249}, {"name": "health", "containerPort": 10256}],
        "livenessProbe": {"httpGet": {"path": "/healthz", "port": 10256}},
        "securityContext": {"privileged": True},
        "volumeMounts": mounts,
    }
    selector = {"tier": "node", "k8s-app": "kube-proxy"}
    return [
        *account("kube-proxy", "system:node-proxier"),
        workload("DaemonSet", "kube-proxy", selector, container, taints, volumes=volumes),
    ]


def coredns(domain="cluster.local", address=DNS_ADDRESS, replicas=2):
    corefile = (
        f".:53 {{\n    kubernetes {domain} in-addr.arpa ip6.arpa\n    forward . /etc/resolv.conf\n    reload\n}}\n"
    )
    ports = [{"name": "dns", "protocol": "UDP"}, {"name": "dns-tcp", "protocol": "TCP"}]
    mounts, volumes = _config_volume("coredns", "/etc/coredns")
    container = {
        "name": "coredns",
        "image": "registry.k8s.io/coredns/coredns:v1.13.1",
        "ports": [port | {"containerPort": 53} for port in ports],
        "securityContext": {"capabilities": {"add": ["NET_BIND_SERVICE"], "drop": ["all"]}},
        "volumeMounts": mounts,
    }
    selector = {"tier": "control-plane", "k8s-app": "coredns"}
    deployment = workload("Deployment", "coredns", selector, container, hostNetwork=False, volumes=volumes)
    deployment["spec"]["replicas"] = replicas
    service = {"selector": {"k8s-app": "coredns"}, "clusterIP": address, "ports": [p | {"port": 53} for p in ports]}
    return [
        *account("coredns", "system:coredns", _rule("", "services", "list", "watch")),
        manifest("ConfigMap", "coredns", data={"Corefile": corefile}),
        deployment,
        manifest("Service", "coredns", spec=service),
    ]


def pick(objects, kind, name):
    (found,) = (each for each in objects if (each["kind"], each["metadata"]["name"]) == (kind, name))
    return found
