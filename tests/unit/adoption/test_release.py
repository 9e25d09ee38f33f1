"""Helm's record of a release: reading it, saving it, and what in it stops a takeover."""

import base64
import contextlib
import gzip
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.adoption import history, release, revisions
from eyewall.changes.adoption.history import History
from eyewall.changes.adoption.release import DamagedRecordError
from tests.unit.support import ALIAS_BOMB, seeded

AGENTS = {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "cilium"}}
STORED = {
    "name": "cilium",
    "namespace": "kube-system",
    "version": 3,
    "info": {"status": "deployed", "first_deployed": "2026-01-01T00:00:00Z"},
    "chart": {"metadata": {"name": "cilium", "version": "1.18.12"}},
    "manifest": yaml.safe_dump(AGENTS),
}
WORDS = st.sampled_from(["apiVersion", "kind", "List", "items", "metadata", "name", "namespace", "cilium", "version"])
TREES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=10,
)


def packed(**fields):
    return gzip.compress(json.dumps(STORED | fields).encode(), compresslevel=1, mtime=0)


def record(payload, kind="Secret", status="deployed"):
    text = base64.b64encode(payload)
    labels = {"owner": "helm", "name": "cilium", "version": "3", "status": status}
    metadata = {"name": "sh.helm.release.v1.cilium.v3", "namespace": "kube-system", "labels": labels}
    body = {"data": {"release": text.decode()}}
    if kind == "Secret":
        body = {"type": "helm.sh/release.v1", "data": {"release": base64.b64encode(text).decode()}}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata, **body}


def stored(manifest):
    return manifest | {"metadata": manifest["metadata"] | {"resourceVersion": "1"}}


@seeded(60)
@given(st.dictionaries(WORDS, TREES), st.lists(TREES, max_size=3), st.sampled_from(["Secret", "ConfigMap"]))
def test_values_and_objects_are_read_as_they_were_written(values, specs, kind):
    objects = [AGENTS | {"spec": spec} for spec in specs]
    manifest = "---\n# Source: empty.yaml\n" + yaml.safe_dump_all(objects, explicit_start=True)
    found = release.release_in(record(packed(config=values, manifest=manifest), kind))
    assert (found.values, found.objects, found.revision, found.chart_version) == (values, objects, 3, "1.18.12")


@seeded(200)
@given(
    st.sampled_from([*STORED, "config", "dependencies", "objects", "text"]),
    TREES,
    st.text(" \n-:&*[]{}!?<|a1", max_size=12),
)
def test_any_content_is_read_or_called_damaged(field, tree, text):
    fields = {
        "dependencies": {"chart": {"metadata": {"name": "a", "version": "1", "dependencies": tree}, "values": tree}},
        "objects": {"manifest": yaml.safe_dump(tree)},
        "text": {"manifest": text},
    }.get(field, {field: tree})
    with contextlib.suppress(DamagedRecordError):
        found = release.unpack(packed(**fields))
        assert str(found).isprintable()
        assert all(isinstance(each["metadata"]["name"], str) for each in found.objects)


@seeded(100)
@given(st.integers(0, len(packed()) - 1), st.binary(max_size=3))
def test_a_record_that_was_cut_or_overwritten_never_reads_as_another(at, noise):
    whole = packed()
    for payload in (whole[:at], whole[:at] + noise + whole[at + len(noise) :]):
        with contextlib.suppress(DamagedRecordError):
            assert release.unpack(payload) == release.unpack(whole)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        (lambda: {"manifest": ALIAS_BOMB}, "more than 500000 values"),
        (lambda: {"manifest": "&a [*a]"}, "more than 500000 values"),
        (lambda: {"manifest": "[" * 100 + "]" * 100}, "64 levels"),
        (lambda: {"manifest": " " * release.MOST_BYTES}, "more than 32 MiB"),
        (lambda: {"config": json.loads('{"a":' * 70 + "1" + "}" * 70)}, "more than 64 deep"),
        (lambda: {"manifest": "password: hunter2: x"}, "^has a manifest that is not YAML$"),
        (lambda: {"name": "a\x1b[2J"}, "no proper name"),
    ],
)
def test_a_record_past_a_limit_is_refused(fields, reason):
    with pytest.raises(DamagedRecordError, match=reason):
        release.unpack(packed(**fields()))


def test_a_parent_chart_gives_ciliums_version_and_values():
    dependencies = [{"name": "cilium", "alias": "cni", "version": "1.18.x"}]
    chart = {
        "metadata": {"name": "platform", "version": "7", "dependencies": dependencies},
        "lock": {"dependencies": [{"name": "cilium", "version": "1.18.12"}]},
        "values": {"cni": {"hubble": {"enabled": True}, "mtu": 1400}},
    }
    found = release.unpack(packed(chart=chart, config={"cni": {"hubble": {"relay": {}}}, "other": 1}))
    assert (found.parent_chart, found.chart_version) == ("platform", "1.18.12")
    assert found.values == {"hubble": {"enabled": True, "relay": {}}, "mtu": 1400}


@seeded(30)
@given(st.binary(), st.sampled_from(["Secret", "ConfigMap"]))
def test_a_saved_revision_becomes_the_same_record_again(payload, kind):
    original = record(payload, kind)
    saved = revisions.saved_secret(revisions.in_helms_record(stored(original)), release.unpack(packed()))
    assert "owner" not in saved["metadata"]["labels"]
    assert revisions.helms_record(revisions.in_saved_secret(stored(saved)), "kube-system") == original


@pytest.mark.parametrize(("about", "reason"), [(b'{"format": 2}', "newer Eyewall"), (b"[", "no proper record.json")])
def test_a_saved_revision_that_cannot_be_read_says_why(about, reason):
    with pytest.raises(DamagedRecordError, match=reason):
        revisions.in_saved_secret({"data": {"record.json": base64.b64encode(about).decode()}})


UMBRELLA = {
    "chart": {"metadata": {"name": "platform", "version": "7"}},
    "manifest": yaml.safe_dump_all([AGENTS, AGENTS | {"metadata": {"name": "logs"}}]),
}


@pytest.mark.parametrize(
    ("status", "fields", "severity", "words"),
    [
        ("deployed", {}, None, ""),
        ("failed", {}, "warning", "a mix of revisions"),
        ("uninstalling", {}, "error", "Helm is at work"),
        ("deployed", {"namespace": "cilium"}, "error", "cilium/cilium is outside kube-system"),
        ("deployed", {"manifest": ""}, "warning", "no longer has Cilium"),
        ("deployed", UMBRELLA, "error", "also runs DaemonSet logs"),
    ],
)
def test_what_in_a_release_stops_a_takeover(status, fields, severity, words):
    found = release.unpack(packed(**fields))
    revision = revisions.in_helms_record(stored(record(b"", status=status)))
    problems = list(history.check(History(found, found.objects, [revision], []), []))
    assert [each.severity for each in problems] == ([severity] if severity else [])
    assert words in "".join(map(str, problems))
