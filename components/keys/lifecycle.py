"""Decides whether a stored key stays, is renewed or is replaced.

Each function takes what state holds (empty at first) and what the program asks for, and returns what state should
hold next. The field names in what they return are a stored format: see FORMAT in `resources.py`.
"""

import secrets
import string
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from eyewall.components.keys import pki
from eyewall.config import allowances

Fields = Mapping[str, Any]

_TOKEN_ALPHABET = string.ascii_lowercase + string.digits
_TOKEN_LENGTH = 16
# In the stored request of an adopted leaf: the first day on which it may be renewed.
_KEPT_UNTIL = "keptUntil"


class RefusedError(Exception):
    """The message is fit to print, and holds no key."""


def root(held: Fields, wanted: Fields, now: datetime) -> Fields:
    """A CA or a signing key. Others trust it, so it changes only when the user allows that by name."""
    setting, generation = wanted["setting"], int(wanted["generation"])
    supplied = None if wanted.get("supplied") is None else _read_supplied(wanted, now)
    asks_for_new = bool(held) and generation != held["generation"]
    generation_setting = f"bootstrap.keyGenerations.{setting}"

    if supplied and asks_for_new:
        raise RefusedError(
            f"{generation_setting}: {generation} asks for a newly generated key, but {setting} supplies one. "
            f"Set it back to {int(held['generation'])}, or stop supplying {setting}."
        )
    if supplied:
        if held and pki.identity(supplied) != pki.identity(held["material"]):
            _require_allowance(wanted, setting, pki.identity(supplied), "Supply the one in use, or none")
        material = supplied
    elif wanted.get("adopted"):
        material = wanted["adopted"]
    elif held and not asks_for_new:
        material = held["material"]
    else:
        if held:
            _require_allowance(wanted, generation_setting, generation, f"Set it back to {int(held['generation'])}")
        material = pki.new_authority(wanted["commonName"], now) if wanted.get("commonName") else pki.new_signing_key()

    _refuse_shared_key(material, wanted)
    expires = _date(material) if wanted.get("commonName") else ""
    return {"material": material, "generation": generation, "fingerprint": pki.identity(material), "expires": expires}


def certificate(held: Fields, wanted: Fields, now: datetime) -> Fields:
    """A leaf. It keeps its key for as long as its CA stays."""
    authority, request = wanted["authority"], wanted["request"]
    signed_by = pki.identity(authority)
    material = held["material"] if held and held["signedBy"] == signed_by else None
    # A certificate stops working when its CA expires, so it never lasts longer, and is not renewed to try to.
    expires = min(now + timedelta(days=wanted["days"]), pki.expiry(authority))
    renew_if_before = min(now + timedelta(days=wanted["renewBeforeDays"]), expires)
    asked_before = dict(held.get("request", {}))
    is_spared = now.date().isoformat() < asked_before.pop(_KEPT_UNTIL, "")
    if (adopted := wanted.get("adopted")) and not (adopted == material and is_spared):
        material, request = adopted, {**request, _KEPT_UNTIL: _kept_until(wanted, now)}
    elif (
        material
        and request == asked_before
        and pki.expiry(material) >= (min(now, expires) if is_spared else renew_if_before)
    ):
        request = held["request"]
    else:
        material = pki.issue(
            authority,
            common_name=request["commonName"],
            organization=request.get("organization"),
            hosts=request["hosts"],
            usages=request["usages"],
            now=now,
            expires=expires,
            key_of=material,
        )
    return {"material": material, "request": request, "signedBy": signed_by, "expires": _date(material)}


def _kept_until(wanted: Fields, now: datetime) -> str:
    """An adopted leaf counts as issued today, for the time that it has left. So the next update does not renew it."""
    share: float = 1 - wanted["renewBeforeDays"] / wanted["days"]
    return (now + max((pki.expiry(wanted["adopted"]) - now) * share, timedelta(days=1))).date().isoformat()


def token(held: Fields, wanted: Fields, _now: datetime) -> Fields:
    """The secret half of a bootstrap token."""
    if held and held["generation"] == wanted["generation"]:
        material = held["material"]
    else:
        material = "".join(secrets.choice(_TOKEN_ALPHABET) for _ in range(_TOKEN_LENGTH))
    return {"material": material, "generation": wanted["generation"]}


def _read_supplied(wanted: Fields, now: datetime) -> str:
    is_authority = bool(wanted.get("commonName"))
    try:
        text = wanted["supplied"]
        return pki.read_authority(text, now) if is_authority else pki.read_signing_key(text)
    except pki.UnusableKeyError as error:
        parts = "the CA's own certificate and its unencrypted private key" if is_authority else "an unencrypted key"
        raise RefusedError(
            f"{wanted['setting']}: the supplied value cannot sign anything, because {error}. "
            f"Supply one PEM text with {parts}, or none to have one generated."
        ) from None


def _require_allowance(wanted: Fields, setting: str, value: str | int, undo: str) -> None:
    if not allowances.allows(wanted["allowChanges"], setting, value):
        raise RefusedError(
            f"{setting}: {value} would replace the key in use. {wanted['harm']} {undo}. "
            f"{allowances.how_to_allow(setting, value)}"
        )


def _refuse_shared_key(material: str, wanted: Fields) -> None:
    for other, text in sorted(wanted["others"].items()):
        try:
            shared = pki.key_id(text) == pki.key_id(material)
        except pki.UnusableKeyError:
            continue  # The other key's own resource reports this.
        if shared:
            raise RefusedError(
                f"{other}: the supplied key is also the key of {wanted['setting']}. Whoever is trusted by one would "
                f"be trusted by the other, so that a kubelet could read etcd or act as any user. "
                f"Supply a key of its own, or none to have one generated."
            )


def _date(material: str) -> str:
    return pki.expiry(material).date().isoformat()
