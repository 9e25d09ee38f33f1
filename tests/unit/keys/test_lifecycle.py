"""When a stored key stays, is renewed or is replaced."""

import base64
import pickletools
from datetime import UTC, datetime, timedelta

import pulumi
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from hypothesis import given
from hypothesis import strategies as st
from pulumi.dynamic.dynamic import serialize_provider

from eyewall.components.keys import lifecycle, pem, pki, resources
from tests import key_leaks
from tests.support import certificate
from tests.unit.support import seeded

NOW = datetime(2030, 1, 1, tzinfo=UTC)
CA = pki.new_authority("ours", NOW)
OTHER_CA = pki.new_authority("theirs", NOW)


def root(held=None, *, now=NOW, **changes):
    wanted = {"setting": "etcdCa", "commonName": "etcd-ca", "harm": "It breaks.", "generation": 1.0, "others": {}}
    return lifecycle.root(held or {}, {**wanted, "allowChanges": [], **changes}, now)


def leaf(held=None, *, day=0, authority=CA, days=365.0, renew_before=120.0, hosts=("a.example",)):
    request = {"commonName": "server", "usages": ["server"], "hosts": list(hosts)}
    wanted = {"authority": authority, "request": request, "days": days, "renewBeforeDays": renew_before}
    return lifecycle.certificate(held or {}, wanted, NOW + timedelta(days=day))


def key_text(key, encryption=None, form=serialization.PrivateFormat.PKCS8):
    return key.private_bytes(serialization.Encoding.PEM, form, encryption or serialization.NoEncryption()).decode()


def self_signed(key, *, name="theirs", start=0, end=100, extensions=None):
    """A CA as another tool would make it: with no key identifiers, unless given."""
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    dates = NOW + timedelta(days=start), NOW + timedelta(days=end)
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, *dates)
    for extension in [x509.BasicConstraints(ca=True, path_length=None)] if extensions is None else extensions:
        builder = builder.add_extension(extension, critical=False)
    digest = None if isinstance(key, ed25519.Ed25519PrivateKey) else hashes.SHA256()
    return builder.sign(key, digest).public_bytes(serialization.Encoding.PEM).decode() + key_text(key)


KEY = ec.generate_private_key(ec.SECP256R1())
NO_CERT_SIGN = x509.KeyUsage(True, *[False] * 8)
UNUSABLE = {
    "0 PEM certificates": pem.private_key(CA),
    "2 PEM certificates": CA + pem.certificate(OTHER_CA),
    "0 PEM private keys": pem.certificate(CA),
    "does not belong": pem.certificate(CA) + pem.private_key(OTHER_CA),
    "lacks CA:TRUE": self_signed(KEY, extensions=[]),
    "lacks keyCertSign": self_signed(KEY, extensions=[x509.BasicConstraints(True, None), NO_CERT_SIGN]),
    "expired on 2029-12-31": self_signed(KEY, start=-9, end=-1),
    "not valid before 2030-01-03": self_signed(KEY, start=2),
    "encrypted": pem.certificate(CA) + key_text(KEY, serialization.BestAvailableEncryption(b"word")),
    "neither RSA of 2048": self_signed(rsa.generate_private_key(65537, 1024)),
    "nor ECDSA": self_signed(ed25519.Ed25519PrivateKey.generate()),
    "private key cannot be read": pem.certificate(CA) + pem.private_key(CA).replace("\nMIG", "\nAAA"),
}


def test_a_root_stays_for_ever_even_once_expired():
    held = root()
    assert root(held, now=NOW + timedelta(days=9999)) == held


@pytest.mark.parametrize("allowed", [[], ["bootstrap.keyGenerations.etcdCa=3"], ["etcdCa"], ["bootstrap.enable"]])
def test_a_new_generation_is_refused_unless_that_very_change_is_allowed(allowed):
    with pytest.raises(lifecycle.RefusedError, match=r"It breaks.*add `bootstrap.keyGenerations.etcdCa=2`"):
        root(root(), generation=2.0, allowChanges=allowed)


def test_an_allowed_generation_replaces_the_key_once():
    held, allowed = root(), ["bootstrap.keyGenerations.etcdCa=2"]
    replaced = root(held, generation=2.0, allowChanges=allowed)
    assert replaced["fingerprint"] != held["fingerprint"]
    assert root(replaced, generation=2.0, allowChanges=allowed) == root(replaced, generation=2.0) == replaced
    with pytest.raises(lifecycle.RefusedError, match="Set it back to 2"):
        root(replaced, generation=1.0, allowChanges=allowed)


def test_a_supplied_ca_replaces_another_only_under_its_fingerprint():
    held = root(supplied=CA)
    with pytest.raises(lifecycle.RefusedError) as refusal:
        root(held, supplied=OTHER_CA, allowChanges=[f"etcdCa={held['fingerprint']}"])
    entry = str(refusal.value).split("`")[1]
    assert root(held, supplied=OTHER_CA, allowChanges=[entry])["material"] == OTHER_CA


def test_the_key_in_use_may_be_supplied_or_no_longer_supplied():
    generated, supplied = root(), root(supplied=CA)
    reordered = pem.private_key(generated["material"]) + "a comment\n" + pem.certificate(generated["material"])
    assert root(generated, supplied=reordered.replace("\n", "\r\n")) == generated
    assert root(supplied) == supplied


def test_a_later_certificate_for_the_same_ca_needs_no_allowance_but_a_new_name_does():
    held = root(supplied=self_signed(KEY))
    assert root(held, supplied=self_signed(KEY, end=730))["expires"] == "2032-01-01"
    with pytest.raises(lifecycle.RefusedError, match="would replace"):
        root(held, supplied=self_signed(KEY, name="renamed"))


def test_a_generation_cannot_replace_a_supplied_key():
    with pytest.raises(lifecycle.RefusedError, match="but etcdCa supplies one"):
        root(root(supplied=CA), supplied=CA, generation=2.0, allowChanges=["bootstrap.keyGenerations.etcdCa"])


def test_two_roots_cannot_share_a_key():
    assert root(supplied=CA, others={"kubernetesCa": OTHER_CA, "aggregationCa": "junk"})
    with pytest.raises(lifecycle.RefusedError, match="serviceAccountKey: the supplied key is also the key of etcdCa"):
        root(root(supplied=CA), others={"serviceAccountKey": pem.private_key(CA)})


@pytest.mark.parametrize("reason", UNUSABLE)
def test_an_unusable_ca_is_refused_by_name_and_never_quoted(reason):
    with pytest.raises(lifecycle.RefusedError, match=f"^etcdCa: .*{reason}") as refusal:
        root(supplied=UNUSABLE[reason])
    assert not any(line in str(refusal.value) for line in UNUSABLE[reason].splitlines())


def test_an_rsa_ca_in_the_older_format_signs_under_its_own_key_identifier():
    key = rsa.generate_private_key(65537, 2048)
    text = self_signed(key, extensions=[x509.BasicConstraints(True, None), x509.SubjectKeyIdentifier(b"their own")])
    older = pem.certificate(text) + key_text(key, form=serialization.PrivateFormat.TraditionalOpenSSL)
    issued = certificate(leaf(authority=root(supplied=older)["material"])["material"])
    issued.verify_directly_issued_by(certificate(text))
    assert issued.extensions.get_extension_for_class(x509.AuthorityKeyIdentifier).value.key_identifier == b"their own"


def test_a_supplied_service_account_key_gains_its_public_half():
    material = root(commonName=None, supplied=key_text(KEY))["material"]
    assert serialization.load_pem_public_key(pem.public_key(material).encode()) == KEY.public_key()


@seeded(150)
@given(st.data())
def test_a_damaged_ca_is_used_or_refused_and_never_crashes(data):
    start = data.draw(st.integers(0, len(CA)))
    end = min(len(CA), start + data.draw(st.integers(0, 40)))
    filling = data.draw(st.text("AZaz09+/=-\n \0é", min_size=end - start, max_size=end - start + 1))
    try:
        material = root(supplied=CA[:start] + filling + CA[end:])["material"]
    except lifecycle.RefusedError as refusal:
        assert not key_leaks.leaked([CA], str(refusal))
    else:
        assert leaf(authority=material)


def test_a_leaf_renews_ahead_of_expiry_under_the_same_ca_and_key():
    held = leaf()
    assert leaf(held, day=244) == held
    renewed = leaf(held, day=246)
    assert (held["expires"], renewed["expires"]) == ("2031-01-01", "2031-09-04")
    certificate(renewed["material"]).verify_directly_issued_by(certificate(CA))
    assert pem.private_key(renewed["material"]) == pem.private_key(held["material"])


def test_a_leaf_follows_its_names_and_takes_a_new_key_with_a_new_ca():
    held = leaf()
    names = certificate(leaf(held, hosts=["b.example", "2001:db8::1"])["material"]).extensions
    found = names.get_extension_for_class(x509.SubjectAlternativeName).value
    assert [(type(name), str(name.value)) for name in found] == [
        (x509.DNSName, "b.example"),
        (x509.IPAddress, "2001:db8::1"),
    ]
    moved = leaf(held, authority=OTHER_CA)["material"]
    certificate(moved).verify_directly_issued_by(certificate(OTHER_CA))
    assert pem.private_key(moved) != pem.private_key(held["material"])


def test_a_leaf_cut_short_by_its_ca_renews_once_the_ca_lasts_longer():
    held = leaf(authority=self_signed(KEY, end=30))
    assert held["expires"] == "2030-01-31"
    assert leaf(held, day=1, authority=self_signed(KEY, end=730))["expires"] == "2031-01-02"


@seeded(40)
@given(st.integers(2, 3650), st.floats(0, 0.999), st.lists(st.integers(0, 1500), max_size=5))
def test_after_any_update_a_second_changes_nothing_and_the_leaf_has_time_left(days, share, pauses):
    lifetime = {"days": days, "renew_before": max(1, int(days * share))}
    held, day = None, 0
    for pause in [0, *pauses]:
        day += pause
        held = leaf(held, day=day, **lifetime)
        assert leaf(held, day=day, **lifetime) == held
        needed = min(NOW + timedelta(days=day + lifetime["renew_before"]), pki.expiry(CA))
        assert needed <= pki.expiry(held["material"]) <= pki.expiry(CA)


def test_a_token_has_the_api_servers_form_and_changes_with_its_generation():
    held = lifecycle.token({}, {"generation": 1.0}, NOW)
    assert len(held["material"]) == 16
    assert set(held["material"]) <= set("abcdefghijklmnopqrstuvwxyz0123456789")
    assert lifecycle.token(held, {"generation": 1.0}, NOW) == held
    assert lifecycle.token(held, {"generation": 2.0}, NOW)["material"] != held["material"]


def test_state_holds_a_reference_to_the_provider_and_no_code():
    stored = base64.b64decode(serialize_provider(resources.KeyProvider()))
    texts = [argument for _, argument, _ in pickletools.genops(stored) if isinstance(argument, str | bytes)]
    assert texts == ["eyewall.components.keys.resources", "KeyProvider"]


def test_the_fields_of_format_1_are_frozen():
    request = {"commonName": "server", "usages": ["server"], "hosts": []}
    wanted = {
        "root": {"setting": "etcdCa", "commonName": "etcd-ca", "generation": 1, "others": {}},
        "certificate": {"authority": CA, "request": request, "days": 365, "renewBeforeDays": 120},
        "token": {"generation": 1},
    }
    stored = {kind: resources.KeyProvider().check({}, {"kind": kind, **wanted[kind]}).inputs for kind in wanted}
    assert {kind: sorted(fields.keys() - {"kind", "material"}) for kind, fields in stored.items()} == {
        "root": ["expires", "fingerprint", "format", "generation"],
        "certificate": ["expires", "format", "request", "signedBy"],
        "token": ["format", "generation"],
    }
    assert {fields["format"] for fields in stored.values()} == {1}


def test_a_later_format_is_refused_and_an_unknown_input_decides_nothing():
    provider, held = resources.KeyProvider(), {"format": 1.0, "kind": "token", "generation": 1.0, "material": "kept"}
    (failure,) = provider.check({**held, "format": 2.0}, {"kind": "token", "generation": 1.0}).failures
    assert "stored in format 2" in failure.reason
    unknown = provider.check(held, {"kind": "certificate", "request": {"hosts": [pulumi.UNKNOWN]}})
    assert unknown.inputs["material"] is pulumi.UNKNOWN


def test_another_pickle_of_the_provider_is_no_change():
    olds, news = {"pem": CA, "__provider": "protocol 4"}, {"material": CA, "__provider": "protocol 5"}
    assert not resources.KeyProvider().diff("root", olds, news).changes
