"""Lays keys, kubeconfigs and manifests out under the paths of Typhoon's `assets_dist`."""

import base64
import json
from collections.abc import Mapping

import yaml

from eyewall.components.bootstrap import node_access, static_pods
from eyewall.components.declared import plain
from eyewall.components.keys import pem
from eyewall.config import ClusterConfig, constants
from eyewall.config.apiserver import LOOPBACK, Endpoint

Keys = Mapping[str, str]
"""PEM texts under the names in `certificates.py`, and the token's secret under `token`."""


def assets(config: ClusterConfig, endpoint: Endpoint, keys: Keys) -> dict[str, str]:
    port = config.bootstrap.listen_port(endpoint)
    # The controller manager and scheduler use their own node's API server, so a new endpoint does not affect them.
    local = Endpoint(LOOPBACK.host, port, endpoint.source)
    kubeconfigs = {
        f"auth/{user}.conf": _kubeconfig(config, local, keys["ca"], _certificate_login(keys[user]))
        for user in ("controller-manager", "scheduler")
    }
    pki = {**kubeconfigs, **_tls(keys)}
    pods = static_pods.static_pods(config, port, {path.rpartition("/")[2]: text for path, text in pki.items()})
    files = {
        **pki,
        "auth/admin.conf": admin_kubeconfig(config, endpoint, keys["ca"], keys["admin"]),
        "auth/bootstrap-kubelet.conf": kubelet_kubeconfig(config, endpoint, keys["ca"], keys["token"]),
        **{f"static-manifests/{name}.yaml": _manifest("v1", "Pod", pod) for name, pod in pods.items()},
        **_in_cluster_objects(config, keys["token"]),
    }
    return dict(sorted(files.items()))


def admin_kubeconfig(config: ClusterConfig, endpoint: Endpoint, authority: str, admin: str) -> str:
    server = config.bootstrap.admin_endpoint(config.apiserver, endpoint)
    return _kubeconfig(config, server, authority, _certificate_login(admin))


def kubelet_kubeconfig(config: ClusterConfig, endpoint: Endpoint, authority: str, token_secret: str) -> str:
    return _kubeconfig(config, endpoint, authority, {"token": f"{node_access.token_id(config)}.{token_secret}"})


def _tls(keys: Keys) -> dict[str, str]:
    # Of the CAs' keys only this first one leaves Pulumi's state: the controller manager signs for kubelets with it.
    pairs = {
        "k8s/ca": "ca",
        "k8s/apiserver": "apiserver",
        "k8s/apiserver-kubelet-client": "apiserver-kubelet-client",
        "k8s/aggregation-client": "aggregation-client",
        "etcd/etcd-client": "etcd-client",
        "etcd/server": "etcd-server",
        "etcd/peer": "etcd-peer",
    }
    return {
        **{f"tls/{path}.crt": pem.certificate(keys[name]) for path, name in pairs.items()},
        **{f"tls/{path}.key": pem.private_key(keys[name]) for path, name in pairs.items()},
        **{f"tls/etcd/{use}-ca.crt": pem.certificate(keys["etcd-ca"]) for use in ("etcd-client", "server", "peer")},
        "tls/k8s/aggregation-ca.crt": pem.certificate(keys["aggregation-ca"]),
        "tls/k8s/service-account.key": pem.private_key(keys["service-account"]),
        "tls/k8s/service-account.pub": pem.public_key(keys["service-account"]),
    }


def _in_cluster_objects(config: ClusterConfig, token_secret: str) -> dict[str, str]:
    rbac = constants.RBAC_API_VERSION
    bindings = [_manifest(rbac, "ClusterRoleBinding", binding) for binding in node_access.bindings()]
    return {
        "manifests/bootstrap-token.yaml": _manifest("v1", "Secret", node_access.token_secret(config, token_secret)),
        "manifests/cluster-role-bindings.yaml": "---\n".join(bindings),
        "manifests/kubelet-delete-cluster-role.yaml": _manifest(rbac, "ClusterRole", node_access.kubelet_delete_role()),
    }


def _certificate_login(leaf: str) -> dict[str, str]:
    return {
        "client-certificate-data": _base64(pem.certificate(leaf)),
        "client-key-data": _base64(pem.private_key(leaf)),
    }


def _kubeconfig(config: ClusterConfig, server: Endpoint, authority: str, login: Mapping[str, str]) -> str:
    name = json.dumps(config.cluster_name)
    credentials = "".join(f"    {field}: {value}\n" for field, value in login.items())
    # The CA stays unquoted and on one line: Typhoon's kubelet unit cuts it out with awk.
    return f"""\
apiVersion: v1
kind: Config
current-context: {name}
contexts:
- name: {name}
  context:
    cluster: {name}
    user: {name}
clusters:
- name: {name}
  cluster:
    server: {json.dumps(server.url)}
    certificate-authority-data: {_base64(pem.certificate(authority))}
users:
- name: {name}
  user:
{credentials}"""


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _manifest(api_version: str, kind: str, args: object) -> str:
    return yaml.safe_dump({"apiVersion": api_version, "kind": kind, **plain(args)}, sort_keys=False, width=1000)
