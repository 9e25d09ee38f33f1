"""Takes PEM text apart without `cryptography`, which a Pulumi program should not have to load."""

import re

_BLOCK = re.compile(r"-----BEGIN (?P<label>[A-Z0-9 ]+)-----(?:(?!-----).)*-----END (?P=label)-----", re.DOTALL)


def blocks(text: str, kind: str) -> list[str]:
    """Every block whose label ends with `kind`, so that `PRIVATE KEY` finds `RSA PRIVATE KEY` too."""
    return [f"{match[0]}\n" for match in _BLOCK.finditer(text) if match["label"].endswith(kind)]


def certificate(text: str) -> str:
    return "".join(blocks(text, "CERTIFICATE"))


def private_key(text: str) -> str:
    return "".join(blocks(text, "PRIVATE KEY"))


def public_key(text: str) -> str:
    return "".join(blocks(text, "PUBLIC KEY"))
