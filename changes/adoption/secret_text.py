"""Tells text that may be a secret, so that it is neither copied nor printed."""

import re

# SOPS, Ansible Vault, PEM (plain or in base64), a URL with a password, a credential among other options.
_SECRET_TEXT = re.compile(
    r"^ENC\[|\$ANSIBLE_VAULT|-----BEGIN |^LS0tLS1CRUdJTi|://[^/@:\s]*:[^/@\s]+@|(password|token)\"?\s*[=:]", re.I
)
_SECRET_NAME = re.compile(r"(password|passwd|token|secret|credentials?|private[-_]?key|access[-_]?key)$", re.I)


def holds_one(text: str) -> bool:
    return bool(_SECRET_TEXT.search(text))


def names_one(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))
