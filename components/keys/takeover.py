"""Which of an adopted install's keys the stack keeps. Pods watch these files, so what is kept stays byte for byte."""

import base64
import dataclasses
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from eyewall.changes.facts import Json
from eyewall.components.keys import pem, pki
from eyewall.components.keys.resources import EXPIRY_NOTICE
from eyewall.components.part import Authority, Certificate
from eyewall.config import allowances
from eyewall.config.problems import Problem, error, warning

_NEW = "new"
_SOON = timedelta(days=90)


@dataclasses.dataclass
class Takeover:
    texts: dict[str, str] = dataclasses.field(default_factory=dict, repr=False)
    """The keys that are kept, by the name of the authority or the certificate."""
    kept_secrets: list[str] = dataclasses.field(default_factory=list)
    """Those whose files all stay as they are."""
    problems: list[Problem] = dataclasses.field(default_factory=list)


def judge(authority: Authority, secrets: Mapping[str, Json], allow_changes: Sequence[str], now: datetime) -> Takeover:
    """`secrets` are those of the authority's that exist, by name."""
    if not secrets:
        return Takeover()
    harm = "Whatever trusts the old one, or has a certificate from it, stops working until it has the new files."
    if not authority.secret:
        message = f"{authority.title} is in no Secret, so unless this stack's state has it, a new one is made. {harm}"
        return Takeover(problems=[warning(authority.setting, message)])
    try:
        root = _pair_in(secrets.get(authority.secret), "ca")
        if (expiry := pki.expiry(root)) <= now:
            message = f"{authority.title} expired on {expiry:%Y-%m-%d}, so a new one is made, with new certificates."
            return Takeover(problems=[warning(authority.setting, message)])
        pki.read_authority(root, now)
    except pki.UnusableKeyError as flaw:
        loss = f"{authority.title} cannot be kept from the Secret {authority.secret}, because {flaw}."
        fix = f"To keep it, put its certificate and key into {authority.secret}, as ca.crt and ca.key."
        return Takeover(problems=[_loss(authority, allow_changes, f"{loss} A new one would be made. {harm}", fix)])

    result = Takeover({authority.name: root}, [authority.secret])
    if expiry < now + EXPIRY_NOTICE:
        message = f"{authority.title} is kept, and expires on {expiry:%Y-%m-%d}. Replace it after the takeover."
        result.problems.append(warning(authority.setting, f"{message} See docs/hubble.md."))
    for certificate in (each for each in authority.certificates if each.name in secrets):
        secret = secrets[certificate.name]
        trusted = _file_in(secret, "ca.crt")
        if pem.certificate(trusted).split() != pem.certificate(root).split():
            loss = f"The Secret {certificate.name} trusts other CAs than the one in {authority.secret}."
            fix = f"To keep the CA in use, put it into {authority.secret}. Eyewall trusts only that one."
            result.problems.append(_loss(authority, allow_changes, f"{loss} Its ca.crt would be replaced. {harm}", fix))
        try:
            leaf = _pair_in(secret, "tls")
            for host in certificate.hosts:
                pki.check_certificate(leaf, root, host=host, usage=certificate.usage, now=now)
        except pki.UnusableKeyError as flaw:
            message = f"The Secret {certificate.name} gets a new certificate from the same CA, because {flaw}."
            result.problems.append(warning(authority.setting, message))
            continue
        result.texts[certificate.name] = leaf
        result.kept_secrets += [certificate.name] if trusted == pem.certificate_file(root) else []
        result.problems += (warning(authority.setting, text) for text in _caveats(certificate, leaf, root, now))
    return result


def _caveats(certificate: Certificate, leaf: str, root: str, now: datetime) -> list[str]:
    caveats, what = [], f"The certificate in {certificate.name} is kept"
    if others := [host for host in pki.hosts(leaf) if host not in certificate.hosts]:
        caveats.append(f"{what}, and will not be valid for {', '.join(others)} once it is renewed.")
    if (expiry := pki.expiry(leaf)) < min(now + _SOON, pki.expiry(root)):
        caveats.append(
            f"{what}, and expires on {expiry:%Y-%m-%d}. To renew it, run `pulumi up` in the last half of that time."
        )
    return caveats


def _loss(authority: Authority, allow_changes: Sequence[str], loss: str, fix: str) -> Problem:
    if allowances.allows(allow_changes, authority.setting, _NEW):
        return warning(authority.setting, f"{loss} allowChanges lets it through. Remove the entry after this update.")
    return error(authority.setting, f"{loss} {fix} {allowances.how_to_allow(authority.setting, _NEW)}")


def _pair_in(secret: Json | None, stem: str) -> str:
    if secret is None:
        raise pki.UnusableKeyError("it does not exist")
    files = {name: _file_in(secret, name) for name in (f"{stem}.crt", f"{stem}.key")}
    for name, text in files.items():
        if not text:
            raise pki.UnusableKeyError(f"it has no PEM text in {name}")
    certificate, key = files.values()
    pair = pem.of_files(certificate, key)
    if pem.private_key(certificate) or pem.certificate_file(pair) != certificate:
        # It would be copied to the readers of the other Secrets.
        raise pki.UnusableKeyError(f"its {stem}.crt holds a private key")
    return pair


def _file_in(secret: Json, name: str) -> str:
    try:
        return base64.b64decode((secret.get("data") or {}).get(name, "")).decode()
    except ValueError:
        return ""
