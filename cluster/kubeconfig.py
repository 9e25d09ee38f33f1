"""Choose a server and its credentials from a kubeconfig, as kubectl and Pulumi's provider do."""

import base64
import dataclasses
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import yaml

from eyewall.cluster.errors import KubeconfigError

# A plugin may have to ask a cloud's login service.
EXEC_TIMEOUT_SECONDS = 60


@dataclasses.dataclass(frozen=True)
class Access:
    """Everything needed to talk to one API server. Certificates and keys are PEM."""

    context: str
    server: str
    authority: bytes | None
    insecure: bool
    server_name: str | None
    proxy: str | None
    token: str | None = dataclasses.field(repr=False)
    certificate: bytes | None
    key: bytes | None = dataclasses.field(repr=False)
    impersonate: str | None
    impersonate_groups: tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class _Entry:
    """One cluster, user or context, with the folder that its relative paths start from."""

    fields: dict[str, Any]
    folder: Path

    def text(self, key: str) -> str | None:
        value = self.fields.get(key)
        return str(value) if value else None

    def file(self, key: str) -> bytes | None:
        if inline := self.text(f"{key}-data"):
            return base64.b64decode(inline)
        if path := self.text(key):
            return (self.folder / path).read_bytes()
        return None


def load(kubeconfig: str | None, context: str | None, *, plugins: bool = True) -> Access:
    """Resolve `context`, or the current one, in `kubeconfig`, which is a path or the content itself.

    The user's own files ($KUBECONFIG, else ~/.kube/config) are read only when a context is named.
    Without `plugins`, only credentials that last are accepted, as a pod needs them.
    """
    if not kubeconfig and not context:
        raise KubeconfigError(
            "no cluster is chosen, and whichever one kubectl points at may be the wrong one. "
            "Set kubernetes:context or kubernetes:kubeconfig."
        )
    try:
        return _resolve(_documents(kubeconfig), context, plugins)
    except OSError as error:
        raise KubeconfigError(f"cannot read {error.filename} for the kubeconfig: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
        # A parser's own message would quote the text, which holds keys.
        raise KubeconfigError("the kubeconfig is malformed. Check it with `kubectl config view`.") from None


def _documents(kubeconfig: str | None) -> list[_Entry]:
    if kubeconfig and ("\n" in kubeconfig.strip() or kubeconfig.lstrip().startswith("{")):
        return [_parse(kubeconfig, Path())]
    if kubeconfig:
        paths = [Path(kubeconfig).expanduser()]
        # The value is not quoted back: a mistake such as base64 in place of YAML would print the keys.
        if not os.path.exists(paths[0]):  # noqa: PTH110 - Path.exists raises on an overlong name
            raise KubeconfigError("the kubeconfig is neither the path of an existing file nor a kubeconfig's text.")
    else:
        listed = os.environ.get("KUBECONFIG") or str(Path.home() / ".kube" / "config")
        paths = [Path(name) for name in listed.split(os.pathsep) if name and Path(name).exists()]
    return [_parse(path.read_text(encoding="utf-8-sig"), path.parent) for path in paths]


def _parse(text: str, folder: Path) -> _Entry:
    # JSON may be indented with tabs, which YAML forbids.
    fields = json.loads(text) if text.lstrip().startswith('{"') or "{\n\t" in text else yaml.safe_load(text)
    return _Entry(dict(fields or {}), folder)


def _named(documents: list[_Entry], kind: str, name: str) -> _Entry:
    entries: dict[str, _Entry] = {}
    for document in documents:
        for item in document.fields.get(f"{kind}s") or []:
            entries.setdefault(str(item["name"]), _Entry(dict(item.get(kind) or {}), document.folder))
    if name not in entries:
        raise KubeconfigError(f"the kubeconfig has no {kind} {name!r}. It has: {', '.join(sorted(entries)) or 'none'}.")
    return entries[name]


def _resolve(documents: list[_Entry], context: str | None, plugins: bool) -> Access:
    context = context or next(filter(None, (document.text("current-context") for document in documents)), None)
    if not context:
        raise KubeconfigError("the kubeconfig has no current context. Set kubernetes:context.")
    chosen = _named(documents, "context", context)
    cluster = _named(documents, "cluster", chosen.text("cluster") or "")
    user_name = chosen.text("user")
    user = _named(documents, "user", user_name) if user_name else _Entry({}, Path())
    server = cluster.text("server")
    if not server:
        raise KubeconfigError(f"the cluster of context {context!r} has no server in the kubeconfig.")

    token = user.text("token") or (user.file("tokenFile") or b"").decode().strip() or None
    certificate, key = user.file("client-certificate"), user.file("client-key")
    needs_plugin = not token and not certificate and (user.fields.get("exec") or user.fields.get("auth-provider"))
    if needs_plugin and not plugins:
        raise KubeconfigError(f"the user of context {context!r} needs a credential plugin, which cannot run in a pod.")
    if needs_plugin and user.fields.get("exec"):
        status = _run_plugin(user, cluster)
        token = status.get("token")
        if status.get("clientCertificateData"):
            certificate, key = status["clientCertificateData"].encode(), status["clientKeyData"].encode()
    elif needs_plugin:
        token = (user.fields["auth-provider"].get("config") or {}).get("id-token")

    return Access(
        context=context,
        server=(server if "://" in server else f"https://{server}").rstrip("/"),
        authority=cluster.file("certificate-authority"),
        insecure=cluster.fields.get("insecure-skip-tls-verify") is True,
        server_name=cluster.text("tls-server-name"),
        proxy=cluster.text("proxy-url"),
        token=token,
        certificate=certificate,
        key=key,
        impersonate=user.text("as"),
        impersonate_groups=tuple(map(str, user.fields.get("as-groups") or ())),
    )


def _run_plugin(user: _Entry, cluster: _Entry) -> dict[str, str]:
    """Ask a credential plugin, as EKS, GKE and AKS use, for a token or a certificate."""
    plugin = user.fields["exec"]
    command = str(plugin["command"])
    if os.sep in command:
        command = str((user.folder / command).absolute())
    spec: dict[str, Any] = {"interactive": False}
    if plugin.get("provideClusterInfo"):
        authority = base64.b64encode(cluster.file("certificate-authority") or b"").decode()
        spec["cluster"] = {"server": cluster.text("server"), "certificate-authority-data": authority}
    request = {"apiVersion": plugin.get("apiVersion"), "kind": "ExecCredential", "spec": spec}
    variables = {str(entry["name"]): str(entry["value"]) for entry in plugin.get("env") or []}
    culprit = f"the kubeconfig's credential plugin {command}"
    try:
        done = subprocess.run(
            [command, *map(str, plugin.get("args") or [])],
            env=os.environ | variables | {"KUBERNETES_EXEC_INFO": json.dumps(request)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=EXEC_TIMEOUT_SECONDS,
        )
    except OSError as error:
        hint = plugin.get("installHint") or ""
        raise KubeconfigError(f"{culprit} did not start: {error.strerror}. {hint}".strip()) from None
    except subprocess.TimeoutExpired:
        raise KubeconfigError(f"{culprit} gave no answer in {EXEC_TIMEOUT_SECONDS} s.") from None
    if done.returncode != 0:
        raise KubeconfigError(f"{culprit} failed with status {done.returncode}: {done.stderr.strip()[-400:]}")
    try:
        return dict(json.loads(done.stdout)["status"])
    except (ValueError, TypeError, LookupError):
        raise KubeconfigError(f"{culprit} printed no ExecCredential.") from None
