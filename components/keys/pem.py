"""Takes PEM text apart without `cryptography`, which a Pulumi program should not have to load."""

import re

_BLOCK = re.compile(r"-----BEGIN (?P<label>[A-Z0-9 ]+)-----(?:(?!-----).)*-----END (?P=label)-----", re.DOTALL)
# Stored keys hold it, so it never changes.
_BETWEEN_FILES = "\n(the key's file follows)\n"


def blocks(text: str, kind: str) -> list[str]:
    """Every block whose label ends with `kind`, so that `PRIVATE KEY` finds `RSA PRIVATE KEY` too."""
    return [f"{match[0]}\n" for match in _BLOCK.finditer(text) if match["label"].endswith(kind)]


def certificate(text: str) -> str:
    return "".join(blocks(text, "CERTIFICATE"))


def private_key(text: str) -> str:
    return "".join(blocks(text, "PRIVATE KEY"))


def public_key(text: str) -> str:
    return "".join(blocks(text, "PUBLIC KEY"))


def of_files(certificate_text: str, key_text: str) -> str:
    """One text for two files that another tool wrote, from which both come back byte for byte."""
    return f"{certificate_text}{_BETWEEN_FILES}{key_text}"


def certificate_file(text: str) -> str:
    return text.partition(_BETWEEN_FILES)[0] if _BETWEEN_FILES in text else certificate(text)


def key_file(text: str) -> str:
    return text.partition(_BETWEEN_FILES)[2] if _BETWEEN_FILES in text else private_key(text)
