"""Reads the text of one of Cilium's keys as the value of its setting."""

from eyewall.config import base, cilium_keys
from eyewall.config.model import ClusterSettings

DEFAULTS = {path: field.default for path, field in base.walk(ClusterSettings)}


def parsed(setting: str, text: str) -> object:
    default, words = DEFAULTS[setting], text.replace(",", " ").split()
    if isinstance(default, bool):
        return text.strip() in cilium_keys.TRUE_WORDS
    if isinstance(default, dict):
        return dict(word.partition("=")[::2] for word in words)
    return words if isinstance(default, tuple) else text.strip()
