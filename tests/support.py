"""Shorthand that every kind of test uses."""

from cryptography import x509

QUIET = {"serviceMap": {"enable": False}, "dns": {"enable": False}}
NO_MONITORS = {"monitors": QUIET}


def certificate(text):
    """The first certificate in a PEM text."""
    return x509.load_pem_x509_certificate(text.encode())


def is_ready(pod):
    return any(each["type"] == "Ready" and each["status"] == "True" for each in pod["status"].get("conditions", []))
