"""Reads settings out of a Pulumi stack's keys, the same way for `pulumi up` and for the commands."""

import difflib
import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from eyewall.config.base import camel
from eyewall.config.dns_detector import KARMADA_SECRET
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning

PROJECT = "eyewall"
FILE_KEYS = ("config", "environment", "secretsprovider", "encryptionsalt", "encryptedkey")

# Secrets stay out of the model. Each has a stack key of its own, and the keyword that takes it in Python.
SECRET_KEYS = {
    KARMADA_SECRET: "karmada_kubeconfig",
    "kubernetesCa": "kubernetes_ca",
    "etcdCa": "etcd_ca",
    "aggregationCa": "aggregation_ca",
    "serviceAccountKey": "service_account_key",
}


class Stack(NamedTuple):
    """A project's share of a stack. `secrets` maps the keyword of each secret that is set to its stack key."""

    settings: dict[str, Any]
    secrets: dict[str, str]
    problems: list[Problem]


def read_stack(values: Mapping[str, Any], encrypted: Collection[str] = ()) -> Stack:
    """Sort a project's keys, given without their prefix. `encrypted` names those that hold a secret."""
    stack = Stack({}, {}, [])
    for key, value in values.items():
        keyword = SECRET_KEYS.get(key) or (key if key in SECRET_KEYS.values() else None)
        if keyword and key not in encrypted and value not in (None, ""):
            stack.problems.append(
                error(key, f"is a credential in plain text. Set it again with `pulumi config set --secret {key}`.")
            )
        elif keyword:
            if key in encrypted:
                stack.secrets[keyword] = key
        elif key in encrypted:
            stack.problems.append(
                error(
                    key,
                    "holds an encrypted value, but settings end up in ConfigMaps and outputs, in the clear. Set it "
                    f"again with `pulumi config set --plaintext`. The secret keys are {', '.join(SECRET_KEYS)}.",
                )
            )
        else:
            stack.settings[key] = _structured(value)
    return stack


def is_setting(key: str) -> bool:
    return any(key in (name, camel(name)) for name in ClusterSettings.model_fields)


def misplaced_keys(keys: Iterable[str]) -> list[Problem]:
    """Find our settings under a prefix that looks like a slip. Other projects' keys are none of our business."""
    found = []
    for key in keys:
        namespace, _, name = key.partition(":")
        if namespace != PROJECT and is_setting(name) and difflib.get_close_matches(namespace.lower(), [PROJECT]):
            found.append(warning(key, f"has another prefix, so it is not read. Did you mean {PROJECT}:{name}?"))
    return found


def _structured(value: object) -> object:
    """Pulumi hands a list or mapping to the program as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value
