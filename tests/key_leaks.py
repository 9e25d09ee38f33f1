"""Finds private keys and the bootstrap token in a text, as written or in base64."""

import base64

import yaml

from eyewall.components.keys import pem


def secrets_of(assets):
    """Every private key in the assets, those inside kubeconfigs too, and the token's secret."""
    found = [text for path, text in assets.items() if path.endswith(".key")]
    for path, text in assets.items():
        if path.endswith(".conf"):
            login = yaml.safe_load(text)["users"][0]["user"]
            key = login.get("client-key-data")
            found.append(base64.b64decode(key).decode() if key else login["token"].partition(".")[2])
    return found


def leaked(secrets, text):
    """The places in `secrets` of those that `text` shows."""
    return [index for index, secret in enumerate(secrets) if any(trace in text for trace in _traces(secret))]


def _traces(secret):
    # The second line of a PKCS #8 key is past the header that all keys share. One line survives any quoting.
    core = pem.private_key(secret).splitlines()[2] if pem.private_key(secret) else secret
    # What base64 makes of a text depends on where it starts.
    return [core, *(base64.b64encode(core[skip:].encode()).decode()[:-4] for skip in range(3))]
