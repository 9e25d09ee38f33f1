"""Karmada's kubeconfig, cut down to the one context that the detector needs."""

import base64
import json
import ssl
import urllib.parse

import pulumi
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization

from eyewall.cluster import kubeconfig
from eyewall.cluster.errors import KubeconfigError
from eyewall.config import ClusterConfig, addresses
from eyewall.config.dns_detector import KARMADA_SECRET
from eyewall.config.problems import ConfigError, error


def secret_data(config: ClusterConfig, text: str) -> dict[str, str]:
    try:
        files = secret_files(text, config.monitors.dns.karmada.context)
    except ConfigError as refusal:
        # Pulumi prints this kind of error without a traceback.
        raise pulumi.RunError(str(refusal)) from None
    return {name: base64.b64encode(content.encode()).decode() for name, content in files.items()}


def secret_files(text: str, context: str | None) -> dict[str, str]:
    """A pod has no YAML parser, and must not get the credentials of the other contexts."""
    try:
        # Without this, an empty value would mean the user's own kubeconfig.
        if not text.strip():
            raise KubeconfigError("the kubeconfig is empty.")
        return _files(kubeconfig.load(text, context, plugins=False))
    except KubeconfigError as problem:
        reason = str(problem).replace("kubernetes:context", "monitors.dns.karmada.context")
    except (ValueError, TypeError, ssl.SSLError, UnsupportedAlgorithm):
        # The library's own message could quote a key.
        reason = "its server, a certificate or the key cannot be read."
    fix = f"Karmada would hear nothing. Set a working one with `pulumi config set --secret {KARMADA_SECRET}`."
    raise ConfigError([error(KARMADA_SECRET, f"{reason} {fix}")])


def _files(access: kubeconfig.Access) -> dict[str, str]:
    url = urllib.parse.urlsplit(access.server)
    host = addresses.parse_server(url.hostname).host
    refusals = {
        "its server is not an https URL.": url.scheme != "https",
        f"its server is {host}, which in a pod is the pod itself.": addresses.is_loopback(host),
        "it uses a proxy or impersonation, and the detector does neither.": access.proxy or access.impersonate,
        "its user has neither a token nor a client certificate.": not (access.token or access.certificate),
    }
    for reason, applies in refusals.items():
        if applies:
            raise KubeconfigError(reason)
    authority = (access.authority or b"").decode("ascii", "ignore")
    if authority:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=authority)
    token = (access.token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise KubeconfigError("its token holds characters that a request cannot carry.")
    described = {
        "host": host,
        "port": url.port or 443,
        "path": urllib.parse.quote(url.path, safe="/%:"),
        "serverName": access.server_name or host,
        "authority": authority,
        "insecure": access.insecure,
        "token": token,
    }
    files = {"access.json": json.dumps(described)}
    if access.certificate:
        files["client.pem"] = _key_pair(access.certificate, access.key or b"")
    return files


def _key_pair(certificate: bytes, key: bytes) -> str:
    if (
        x509.load_pem_x509_certificate(certificate).public_key()
        != serialization.load_pem_private_key(key, None).public_key()
    ):
        raise KubeconfigError("its client key does not belong to its certificate.")
    return (certificate + b"\n" + key).decode()
