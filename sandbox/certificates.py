"""A throwaway certificate authority for one local cluster."""

import datetime
import ipaddress
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID


@dataclass(frozen=True)
class KeyPair:
    certificate: bytes
    key: bytes

    def write(self, stem: Path) -> tuple[Path, Path]:
        """Write STEM.crt and STEM.key, and return their paths."""
        certificate, key = stem.with_name(f"{stem.name}.crt"), stem.with_name(f"{stem.name}.key")
        certificate.write_bytes(self.certificate)
        write_private(key, self.key)
        return certificate, key


class Authority:
    def __init__(self, issuer: "Authority | None" = None) -> None:
        """With an issuer, it is an intermediate."""
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = _name("eyewall-intermediate" if issuer else "eyewall-sandbox")
        signs_certificates = x509.KeyUsage(True, False, False, False, False, True, False, False, False)
        self.certificate: bytes = (
            (issuer or self)
            ._sign(self._name, self._key, x509.BasicConstraints(ca=True, path_length=0), signs_certificates)
            .certificate
        )

    def client(self, user: str, groups: Iterable[str] = ()) -> KeyPair:
        return self._leaf(_name(user, groups), x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH]))

    def server(self, hosts: Iterable[str]) -> KeyPair:
        return self._leaf(
            _name("server"),
            x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]),
            x509.SubjectAlternativeName([_alternative_name(host) for host in hosts]),
        )

    def _leaf(self, subject: x509.Name, *extensions: x509.ExtensionType) -> KeyPair:
        return self._sign(subject, ec.generate_private_key(ec.SECP256R1()), *extensions)

    def _sign(self, subject: x509.Name, key: ec.EllipticCurvePrivateKey, *extensions: x509.ExtensionType) -> KeyPair:
        now = datetime.datetime.now(datetime.UTC)
        builder = x509.CertificateBuilder(
            issuer_name=self._name,
            subject_name=subject,
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - datetime.timedelta(minutes=5),
            not_valid_after=now + datetime.timedelta(days=7),
        )
        # Python 3.13 and later verify strictly, and want both identifiers.
        identifiers = (
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        )
        for extension in (*extensions, *identifiers):
            builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints | x509.KeyUsage))
        pem = serialization.Encoding.PEM
        return KeyPair(
            builder.sign(self._key, hashes.SHA256()).public_bytes(pem),
            key.private_bytes(pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()),
        )


def write_private(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    path.write_bytes(content)


def _name(common_name: str, organizations: Iterable[str] = ()) -> x509.Name:
    groups = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group) for group in organizations]
    return x509.Name([*groups, x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _alternative_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
