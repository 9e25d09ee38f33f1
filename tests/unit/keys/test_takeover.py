"""Which of an adopted install's keys stay, and for how long."""

import base64
from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.x509.oid import ExtendedKeyUsageOID
from hypothesis import given
from hypothesis import strategies as st

from eyewall.components import hubble_certificates
from eyewall.components.keys import lifecycle, pem, pki, takeover
from tests.support import certificate
from tests.unit.keys.test_lifecycle import NOW, OTHER_CA, key_text, root
from tests.unit.support import config, seeded

RELAY = {"hubble": {"relay": {"enable": True}}}
AUTHORITY = hubble_certificates.authority(config(naming="upstream", cilium=RELAY))
CA, SERVER, CLIENT = "cilium-ca", "hubble-server-certs", "hubble-relay-client-certs"
HOST = "*.default.hubble-grpc.cilium.io"
CA_KEY, LEAF_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))
BOTH = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]


def as_helm_writes(key, name, days, *extensions):
    """RSA, in PKCS #1, with no key identifiers. It is 200 days old, and has `days` left."""
    issuer, subject = (x509.Name.from_rfc4514_string(f"CN={each}") for each in ("Cilium CA", name))
    dates = NOW - timedelta(days=200), NOW + timedelta(days=days)
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), 1, *dates)
    for extension in extensions:
        builder = builder.add_extension(extension, critical=False)
    text = builder.sign(CA_KEY, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()
    return text, key_text(key, form=serialization.PrivateFormat.TraditionalOpenSSL)


def chart_files(*, ca_days=895, days=165, hosts=(HOST,), usages=BOTH):
    ca, ca_key = as_helm_writes(CA_KEY, "Cilium CA", ca_days, x509.BasicConstraints(True, None))

    def leaf(names):
        extensions = x509.SubjectAlternativeName(map(x509.DNSName, names)), x509.ExtendedKeyUsage(usages)
        text, key = as_helm_writes(LEAF_KEY, names[0], days, *extensions)
        return {"ca.crt": ca, "tls.crt": text, "tls.key": key}

    return {CA: {"ca.crt": ca, "ca.key": ca_key}, SERVER: leaf(hosts), CLIENT: leaf(["*.hubble-relay.cilium.io"])}


FILES = chart_files()


def judged(files, *allowed, authority=AUTHORITY):
    def encoded(text):
        return base64.b64encode(text if isinstance(text, bytes) else text.encode()).decode()

    secrets = {name: {"data": {key: encoded(text) for key, text in data.items()}} for name, data in files.items()}
    found = takeover.judge(authority, secrets, allowed, NOW)
    assert "-----" not in f"{found!r} {found.problems}"
    return found


def with_file(secret, name, text):
    return FILES | {secret: FILES[secret] | {name: text}}


def server_leaf(held, texts, *, day=0, is_adopting=False):
    wanted = {
        "authority": texts["hubble-ca"],
        "request": {"commonName": HOST, "usages": ["server"], "hosts": [HOST]},
        "days": float(AUTHORITY.days),
        "renewBeforeDays": float(AUTHORITY.renew_before_days),
        "adopted": texts[SERVER] if is_adopting else "",
    }
    return lifecycle.certificate(held, wanted, NOW + timedelta(days=day))


@pytest.mark.parametrize("rewrite", [str, str.strip, lambda text: "a comment\r\n" + text.replace("\n", "\r\n")])
def test_every_file_comes_back_byte_for_byte(rewrite):
    files = {name: {key: rewrite(text) for key, text in data.items()} for name, data in FILES.items()}
    found = judged(files)
    assert (found.problems, found.kept_secrets) == ([], [CA, SERVER, CLIENT])
    ca = root(adopted=found.texts["hubble-ca"])["material"]
    leaf = server_leaf({}, found.texts, is_adopting=True)["material"]
    assert files[CA] == {"ca.crt": pem.certificate_file(ca), "ca.key": pem.key_file(ca)}
    assert (files[SERVER]["tls.crt"], files[SERVER]["tls.key"]) == (pem.certificate_file(leaf), pem.key_file(leaf))


def test_the_live_ca_wins_over_one_that_an_earlier_run_stored_and_then_stays():
    live = judged(FILES).texts["hubble-ca"]
    held = root(root(), adopted=live)
    assert held["material"] == live
    assert root(held, adopted="") == held


@pytest.mark.parametrize(("days", "last_day_kept"), [(165, 54), (1095, 364), (2, 0), (3000, 2269)])
def test_a_kept_certificate_is_renewed_after_a_third_of_the_time_that_it_had_left(days, last_day_kept):
    texts = judged(chart_files(days=days, ca_days=9000)).texts
    held = server_leaf({}, texts, is_adopting=True)
    assert server_leaf(held, texts) == server_leaf(held, texts, day=last_day_kept) == held

    renewed = server_leaf(held, texts, day=last_day_kept + 2)
    assert pki.expiry(renewed["material"]) == NOW + timedelta(days=last_day_kept + 2 + 1095)
    certificate(pem.certificate_file(renewed["material"])).verify_directly_issued_by(certificate(FILES[CA]["ca.crt"]))
    assert pki.key_id(renewed["material"]) == pki.key_id(held["material"])
    assert server_leaf(renewed, texts, day=last_day_kept + 3) == renewed


def test_a_ca_that_expires_soon_is_kept_with_a_warning_and_signs_nothing_that_outlives_it():
    found = judged(chart_files(ca_days=200, days=100))
    assert [(each.severity, "expires on 2030-07-20" in each.message) for each in found.problems] == [("warning", True)]
    renewed = server_leaf(server_leaf({}, found.texts, is_adopting=True), found.texts, day=50)
    assert renewed["expires"] == "2030-07-20"
    assert server_leaf(renewed, found.texts, day=199) == renewed


def test_a_takeover_that_is_tried_again_keeps_the_certificate_however_late():
    texts = judged(FILES).texts
    held = server_leaf({}, texts, is_adopting=True)
    assert server_leaf(held, texts, day=9, is_adopting=True) == held
    late = server_leaf(held, texts, day=100, is_adopting=True)
    assert server_leaf(late, texts, day=100)["material"] == held["material"]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({SERVER: FILES[SERVER]}, "it does not exist"),
        (FILES | {CA: {"ca.crt": FILES[CA]["ca.crt"]}}, "no PEM text in ca.key"),
        (with_file(CA, "ca.key", b"\xff"), "no PEM text in ca.key"),
        (with_file(CA, "ca.key", pem.private_key(OTHER_CA)), "does not belong"),
        (with_file(CA, "ca.crt", FILES[CA]["ca.crt"] + FILES[CA]["ca.key"]), "ca.crt holds a private key"),
        (with_file(SERVER, "ca.crt", FILES[CA]["ca.crt"] + pem.certificate(OTHER_CA)), "trusts other CAs"),
    ],
)
def test_a_ca_that_would_be_lost_stops_the_takeover_unless_that_is_allowed(files, reason):
    (refusal,), (notice,) = judged(files).problems, judged(files, "hubbleCa=new").problems
    assert (refusal.severity, notice.severity) == ("error", "warning")
    assert reason in refusal.message and reason in notice.message
    assert "add `hubbleCa=new` to allowChanges" in refusal.message
    assert SERVER not in judged(files, "hubbleCa=new").kept_secrets


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (chart_files(days=-1), "expired on 2029-12-31"),
        (chart_files(hosts=["*.other.hubble-grpc.cilium.io"]), f"not valid for {HOST}"),
        (chart_files(usages=BOTH[1:]), "not one for a server"),
        (with_file(SERVER, "tls.key", FILES[CA]["ca.key"]), "does not belong"),
        (
            FILES
            | {SERVER: FILES[SERVER] | {"tls.crt": pem.certificate(OTHER_CA), "tls.key": pem.private_key(OTHER_CA)}},
            "not signed by that CA",
        ),
    ],
)
def test_a_certificate_that_does_not_work_is_replaced_under_the_same_ca(files, reason):
    found = judged(files)
    assert "hubble-ca" in found.texts and SERVER not in (*found.texts, *found.kept_secrets)
    assert found.problems[0].severity == "warning" and reason in found.problems[0].message


@pytest.mark.parametrize(
    ("files", "caveat"),
    [(chart_files(days=30), "expires on 2030-01-31"), (chart_files(hosts=[HOST, "a.example"]), "valid for a.example")],
)
def test_what_a_kept_certificate_will_lose_is_said(files, caveat):
    found = judged(files)
    assert SERVER in found.kept_secrets and caveat in found.problems[0].message


def test_a_new_ca_is_announced_where_the_old_one_has_expired_or_is_in_no_secret():
    typhoon = hubble_certificates.authority(config(cilium=RELAY))
    for found in (judged(chart_files(ca_days=-1)), judged({SERVER: FILES[SERVER]}, authority=typhoon)):
        assert not found.texts
        assert [(each.severity, "a new one is made" in each.message) for each in found.problems] == [("warning", True)]
    assert judged({}) == takeover.Takeover()


@seeded(10)
@given(
    st.sampled_from([(name, key) for name in FILES for key in FILES[name]]), st.integers(0, 1700), st.binary(max_size=9)
)
def test_a_damaged_file_is_kept_as_it_is_or_reported(place, at, junk):
    text = FILES[place[0]][place[1]].encode()
    found = judged(with_file(*place, text[:at] + junk + text[at + 3 :]))
    is_only_a_trust_file = place[0] != CA and place[1] == "ca.crt"
    assert found.problems or found.kept_secrets == [CA, SERVER, CLIENT] or is_only_a_trust_file


@pytest.mark.parametrize(
    ("wanted", "is_kept"), [(["a.example.com"], True), (["a.example.com", "b.example.com"], False)]
)
def test_relays_server_certificate_stays_if_it_has_every_name(wanted, is_kept):
    relay = {"enable": True, "tls": {"enable": True, "extraDnsNames": wanted}}
    authority = hubble_certificates.authority(config(naming="upstream", cilium={"hubble": {"relay": relay}}))
    served = chart_files(hosts=("*.hubble-relay.cilium.io", "a.example.com"))[SERVER]
    found = judged(FILES | {"hubble-relay-server-certs": served | {"ca.crt": FILES[CA]["ca.crt"]}}, authority=authority)
    assert ("hubble-relay-server-certs" in found.kept_secrets) == is_kept
    assert ["b.example.com" in str(each) for each in found.problems] == ([] if is_kept else [True])
    assert CA in found.kept_secrets
