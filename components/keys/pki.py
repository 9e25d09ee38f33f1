"""Makes and reads keys and certificates. Each travels as one PEM text: the public part, then the private key."""

import hashlib
import ipaddress
from collections.abc import Sequence
from datetime import datetime, timedelta

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from eyewall.components.keys import pem

PrivateKey = rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey

AUTHORITY_LIFETIME = timedelta(days=3650)
# A machine whose clock is behind ours must accept a certificate made a moment ago.
_CLOCK_SKEW = timedelta(hours=1)
_MIN_RSA_BITS = 2048
_CURVES = (ec.SECP256R1, ec.SECP384R1, ec.SECP521R1)
_USAGES = {"server": ExtendedKeyUsageOID.SERVER_AUTH, "client": ExtendedKeyUsageOID.CLIENT_AUTH}


class UnusableKeyError(Exception):
    """Says what is wrong with a PEM text, and never quotes it."""


def new_authority(common_name: str, now: datetime) -> str:
    key = ec.generate_private_key(ec.SECP256R1())
    subject = _name(common_name, None)
    builder = (
        _builder(subject, key, now, now + AUTHORITY_LIFETIME)
        .issuer_name(subject)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(_key_usage(signs_certificates=True), critical=True)
    )
    return _with_key(builder.sign(key, hashes.SHA256()), key)


def new_signing_key() -> str:
    # RSA, because some cloud providers accept only RS256 tokens from an OIDC issuer.
    return _key_pair(rsa.generate_private_key(public_exponent=65537, key_size=_MIN_RSA_BITS))


def issue(
    authority: str,
    *,
    common_name: str,
    organization: str | None,
    hosts: Sequence[str],
    usages: Sequence[str],
    now: datetime,
    expires: datetime,
    key_of: str | None = None,
) -> str:
    """A certificate signed by `authority`, for the key in `key_of` or else a new one."""
    issuer, issuer_key = _certificate(authority), _private_key(authority)
    key = _private_key(key_of) if key_of else ec.generate_private_key(ec.SECP256R1())
    builder = (
        _builder(_name(common_name, organization), key, now, expires)
        .issuer_name(issuer.subject)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(_key_usage(signs_certificates=False), critical=True)
        .add_extension(x509.ExtendedKeyUsage([_USAGES[usage] for usage in usages]), critical=False)
        .add_extension(_authority_key_identifier(issuer, issuer_key), critical=False)
    )
    if hosts:
        builder = builder.add_extension(x509.SubjectAlternativeName(map(_general_name, hosts)), critical=False)
    return _with_key(builder.sign(issuer_key, hashes.SHA256()), key)


def read_authority(text: str, now: datetime) -> str:
    """A user's CA in our own form, if it can sign today."""
    certificate, key, extensions = _pair(text)
    if not any(isinstance(value, x509.BasicConstraints) and value.ca for value in extensions):
        raise UnusableKeyError("its certificate is not a CA's (it lacks CA:TRUE)")
    if any(isinstance(value, x509.KeyUsage) and not value.key_cert_sign for value in extensions):
        raise UnusableKeyError("its certificate may not sign others (it lacks keyCertSign)")
    _require_valid(certificate, now)
    return _with_key(certificate, key)


def check_certificate(text: str, authority: str, *, host: str, usage: str, now: datetime) -> None:
    """Raises unless one who trusts `authority` would accept it today, for this host and usage."""
    certificate, _, extensions = _pair(text)
    try:
        certificate.verify_directly_issued_by(_certificate(authority))
    except (ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm):
        raise UnusableKeyError("its certificate is not signed by that CA") from None
    _require_valid(certificate, now)
    if any(isinstance(value, x509.ExtendedKeyUsage) and _USAGES[usage] not in value for value in extensions):
        raise UnusableKeyError(f"its certificate is not one for a {usage}")
    if usage == "server" and host not in hosts(text):
        raise UnusableKeyError(f"its certificate is not valid for {host}")


def hosts(text: str) -> list[str]:
    """The names and addresses that a certificate is valid for."""
    values = (extension.value for extension in _certificate(text).extensions)
    return [str(name.value) for value in values if isinstance(value, x509.SubjectAlternativeName) for name in value]


def read_signing_key(text: str) -> str:
    """A user's private key in our own form."""
    return _key_pair(_private_key(text))


def expiry(text: str) -> datetime:
    return _certificate(text).not_valid_after_utc


def key_id(text: str) -> str:
    return _short_hash(_public_bytes(_private_key(text)))


def identity(text: str) -> str:
    """What those who trust a key rely on: the key and, for a CA, its name. A CA with new dates keeps its identity."""
    subject = _certificate(text).subject.public_bytes() if pem.certificate(text) else b""
    return _short_hash(_public_bytes(_private_key(text)) + subject)


def _pair(text: str) -> tuple[x509.Certificate, PrivateKey, list[x509.ExtensionType]]:
    certificate, key = _certificate(text), _private_key(text)
    try:
        matches = certificate.public_key() == key.public_key()
        extensions = [extension.value for extension in certificate.extensions]
    except (ValueError, UnsupportedAlgorithm, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
        raise UnusableKeyError("its certificate cannot be read") from None
    if not matches:
        raise UnusableKeyError("its private key does not belong to its certificate")
    return certificate, key, extensions


def _require_valid(certificate: x509.Certificate, now: datetime) -> None:
    if certificate.not_valid_after_utc <= now:
        raise UnusableKeyError(f"its certificate expired on {certificate.not_valid_after_utc:%Y-%m-%d}")
    if certificate.not_valid_before_utc > now + _CLOCK_SKEW:
        raise UnusableKeyError(f"its certificate is not valid before {certificate.not_valid_before_utc:%Y-%m-%d}")


def _certificate(text: str) -> x509.Certificate:
    found = pem.blocks(text, "CERTIFICATE")
    if len(found) != 1:
        raise UnusableKeyError(f"it holds {len(found)} PEM certificates, not one")
    try:
        return x509.load_pem_x509_certificate(found[0].encode())
    except (ValueError, x509.InvalidVersion):
        raise UnusableKeyError("its certificate cannot be read") from None


def _private_key(text: str) -> PrivateKey:
    found = pem.blocks(text, "PRIVATE KEY")
    if len(found) != 1:
        raise UnusableKeyError(f"it holds {len(found)} PEM private keys, not one")
    try:
        key = serialization.load_pem_private_key(found[0].encode(), password=None)
    except TypeError:
        raise UnusableKeyError("its private key is encrypted") from None
    except (ValueError, UnsupportedAlgorithm):
        raise UnusableKeyError("its private key cannot be read") from None
    if isinstance(key, rsa.RSAPrivateKey) and key.key_size >= _MIN_RSA_BITS:
        return key
    if isinstance(key, ec.EllipticCurvePrivateKey) and isinstance(key.curve, _CURVES):
        return key
    raise UnusableKeyError(f"its key is neither RSA of {_MIN_RSA_BITS} bits or more nor ECDSA on P-256, P-384 or P-521")


def _builder(subject: x509.Name, key: PrivateKey, now: datetime, expires: datetime) -> x509.CertificateBuilder:
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(min(now, expires) - _CLOCK_SKEW)
        .not_valid_after(expires)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _name(common_name: str, organization: str | None) -> x509.Name:
    groups = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, organization)] if organization else []
    return x509.Name([*groups, x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _key_usage(*, signs_certificates: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=True,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=signs_certificates,
        crl_sign=signs_certificates,
        encipher_only=False,
        decipher_only=False,
    )


def _authority_key_identifier(issuer: x509.Certificate, key: PrivateKey) -> x509.AuthorityKeyIdentifier:
    # Tools derive the identifier in different ways, and OpenSSL rejects a chain in which the two differ.
    for extension in issuer.extensions:
        if isinstance(extension.value, x509.SubjectKeyIdentifier):
            return x509.AuthorityKeyIdentifier.from_issuer_subject_key_identifier(extension.value)
    return x509.AuthorityKeyIdentifier.from_issuer_public_key(key.public_key())


def _public_bytes(key: PrivateKey) -> bytes:
    return key.public_key().public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)


def _private_bytes(key: PrivateKey) -> bytes:
    pkcs8 = serialization.PrivateFormat.PKCS8
    return key.private_bytes(serialization.Encoding.PEM, pkcs8, serialization.NoEncryption())


def _key_pair(key: PrivateKey) -> str:
    return (_public_bytes(key) + _private_bytes(key)).decode()


def _with_key(certificate: x509.Certificate, key: PrivateKey) -> str:
    return (certificate.public_bytes(serialization.Encoding.PEM) + _private_bytes(key)).decode()


def _short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
