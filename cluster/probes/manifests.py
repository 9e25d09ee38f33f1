"""The probes' objects. `Scratch` gives them their names and their owner."""

import functools
import importlib.resources
import json
import re
from collections.abc import Mapping

from eyewall.changes.details import ProbeSettings
from eyewall.changes.facts import Json
from eyewall.config import constants

RESPONDER_LABEL = "eyewall.io/responder"
VERDICT_FILE = "/dev/termination-log"
AUTHORITY_FILE = "/authority/ca.crt"

# Linux takes no single argument over 128 KiB.
_ARGUMENT_LENGTH = 100_000
_CONFINED = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "readOnlyRootFilesystem": True,
    "runAsNonRoot": True,
    "runAsUser": 1000,
    "runAsGroup": 1000,
    "seccompProfile": {"type": "RuntimeDefault"},
}


@functools.cache
def _program() -> str:
    """Two modules as one text, in which the second has no need to import the first."""
    folder = importlib.resources.files("eyewall.monitors")
    text = "".join(folder.joinpath(name).read_text(encoding="utf-8") for name in ("echo.py", "probe.py"))
    return re.sub(r"(?m)^from eyewall\.monitors\.echo import .*\n", "", text)


def _container(name: str, image: str, command: list[str], memory: str) -> Json:
    return {
        "name": name,
        "image": image,
        "command": command,
        "resources": {"requests": {"cpu": "10m", "memory": memory}, "limits": {"memory": "128Mi"}},
        "securityContext": _CONFINED,
    }


def _spec(containers: list[Json], **fields: object) -> Json:
    # It has no priority class, since a kubelet would evict the user's pods to make room for a critical one.
    return {
        "containers": containers,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 0,
        "tolerations": [{"operator": "Exists"}],
        **fields,
    }


def pod(spec: Json, labels: Mapping[str, str] | None = None) -> Json:
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"labels": dict(labels or {})}, "spec": spec}


def probe_spec(settings: ProbeSettings, task: Json, **fields: object) -> Json:
    # The kubelet expands $(NAME) in an argument. Written as JSON's escape, a dollar sign stays text.
    text = json.dumps(task).replace("$", r"\u0024")
    # Isolated, without site packages and writing no bytecode, as the monitors run.
    container = _container("probe", settings.image, ["python3", "-ISB", "-c", _program()], "16Mi") | {
        "args": [text[start : start + _ARGUMENT_LENGTH] for start in range(0, len(text), _ARGUMENT_LENGTH)],
        "env": [{"name": "MALLOC_ARENA_MAX", "value": "2"}],
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }
    secrets = [{"name": name} for name in settings.pull_secrets]
    return _spec([container], **{"imagePullSecrets": secrets, **resolver(), **fields})


def resolver(nameserver: str | None = None) -> Json:
    """The pod's DNS settings. The probe repeats a lost query itself, sooner than the C library would."""
    options = {"options": [{"name": "timeout", "value": "2"}, {"name": "attempts", "value": "1"}]}
    if nameserver:
        return {"dnsPolicy": "None", "dnsConfig": {**options, "nameservers": [nameserver]}}
    return {"dnsConfig": options}


def in_the_nodes_network(spec: Json) -> Json:
    """As the network's own pods run: with the node's routes and resolvers, and trusting the cluster's CA."""
    mounts = [{"name": "authority", "mountPath": AUTHORITY_FILE.rpartition("/")[0], "readOnly": True}]
    return spec | {
        "containers": [each | {"volumeMounts": mounts} for each in spec["containers"]],
        "dnsPolicy": "Default",
        "hostNetwork": True,
        "volumes": [{"name": "authority", "configMap": {"name": "kube-root-ca.crt"}}],
    }


def puller_spec(template: Json, images: Mapping[str, str], node: str) -> Json:
    """Makes a kubelet pull `images`, each by its policy. The command does not exist, so nothing of them runs."""
    containers = [
        _container(f"image-{number}", image, ["/eyewall-only-pulls-this-image"], "4Mi") | {"imagePullPolicy": policy}
        for number, (image, policy) in enumerate(images.items())
    ]
    credentials = {key: template[key] for key in ("imagePullSecrets", "serviceAccountName") if key in template}
    return _spec(containers, nodeName=node, **credentials)


def service(labels: Mapping[str, str]) -> Json:
    spec = {
        "selector": {**labels, RESPONDER_LABEL: "true"},
        "ports": [{"port": constants.PROBE_PORT}],
        "ipFamilyPolicy": "PreferDualStack",
    }
    return {"apiVersion": "v1", "kind": "Service", "metadata": {}, "spec": spec}


def policy(labels: Mapping[str, str], *, for_cilium: bool) -> Json:
    """Lets probes reach anything, and each other, under a default deny. A Service may hide who is calling."""
    selector = {"matchLabels": dict(labels)}
    spec: Json
    if for_cilium:
        ports = [{"ports": [{"port": str(constants.PROBE_PORT), "protocol": "ANY"}]}]
        spec = {
            "endpointSelector": selector,
            "ingress": [{"fromEntities": ["cluster"], "toPorts": ports}],
            "egress": [{"toEntities": ["all"]}],
        }
        return {"apiVersion": "cilium.io/v2", "kind": "CiliumNetworkPolicy", "metadata": {}, "spec": spec}
    spec = {
        "podSelector": selector,
        "policyTypes": ["Ingress", "Egress"],
        "ingress": [{"ports": [{"port": constants.PROBE_PORT, "protocol": each} for each in ("TCP", "UDP")]}],
        "egress": [{}],
    }
    return {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {}, "spec": spec}
