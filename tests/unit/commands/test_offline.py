"""`validate`, `render` and `schema`, and the files that they read."""

import codecs
import io
import json
import subprocess
import sys

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from eyewall.cli import documents, files, output, schema
from eyewall.cli.main import main
from eyewall.components.rendering import render
from eyewall.config import ConfigError
from sandbox import generate
from tests.unit.support import ALIAS_BOMB, config, seeded

CLEAN = """\
config:
  kubernetes:context: prod
  eyewall:apiserver:
    host: api.example.com
  eyewall:maxNodes: 12
  eyewall:wait: false
  eyewall:cilium:
    kubeProxyReplacement: "off"
"""
SETTINGS = {"maxNodes": 12, "wait": False, "cilium": {"kubeProxyReplacement": "off"}}
BARE = {"apiserver": {"host": "api.example.com"}, **SETTINGS}
LISTING = {
    "eyewall:apiserver": {"value": '{"host":"api.example.com"}', "objectValue": BARE["apiserver"], "secret": False},
    "eyewall:cilium": {"value": '{"kubeProxyReplacement":"off"}', "secret": False},
    "eyewall:maxNodes": {"value": "12", "secret": False},
    "eyewall:wait": {"value": "false", "secret": False},
    "kubernetes:kubeconfig": {"secret": True},
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="Pulumi.prod.yaml"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "utf-8 mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "comments": "# ünï\n---\n" + CLEAN.replace("12", "12  # racks") + "...\n",
    "quoted": CLEAN.replace("12", '"12"').replace("false", "'false'"),
    "whole number with a point": CLEAN.replace("12", "12.0"),
    "unquoted off": CLEAN.replace('"off"', "off"),
    "anchors": "x-api: &api {host: api.example.com}\n" + CLEAN.replace("host: api.example.com", "<<: *api"),
    "empty values": CLEAN + "  eyewall:coredns:\n  eyewall:registry: ''\n  eyewall:nodeCidrs: ~\n",
    "other projects": "encryptionsalt: v1:abc\n" + CLEAN + "  aws:region: x\n  db:password:\n    secure: v1:abc\n",
    "bare yaml": yaml.safe_dump(BARE),
    "json with tabs": json.dumps(BARE, indent="\t"),
    "pulumi config --json": json.dumps(LISTING),
}


@pytest.mark.parametrize("content", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_a_file_as_people_save_it(saved, content):
    assert files.load_config(saved(content)) == config(**SETTINGS)


REFUSED = {
    "duplicate key": (CLEAN + "  eyewall:wait: true\n", 'line 9: duplicate key "eyewall:wait", first on line 6'),
    "duplicate in json": ('{"wait": true, "wait": false}', "duplicate key"),
    "duplicate without prefix": (CLEAN + "  wait: true\n", "duplicate key eyewall:wait"),
    "too large": (CLEAN + "#" * (1 << 20), "larger than 1 MiB"),
    "alias bomb": (ALIAS_BOMB, "once aliases are expanded"),
    "alias loop": ("a: &a [*a]", "once aliases are expanded"),
    "deep": ("a: " + "[" * 5000, "nested more than"),
    "tabs": (CLEAN.replace("  ", "\t"), "Indent with spaces"),
    "markdown": (f"```yaml\n{CLEAN}```\n", "Markdown fence"),
    "json comment": ('{\n// ours\n"wait": true,\n"config": {}\n}', "Comments start with #"),
    "non-breaking space": (CLEAN.replace("host: ", "host:\xa0"), "line 4 has a non-breaking space"),
    "latin-1": ("# café\n".encode("latin-1") + CLEAN.encode(), "line 1 is not UTF-8"),
    "empty": ("# nothing\n", "is empty"),
    "list": ("- a\n", "no mapping"),
    "two documents": (f"{CLEAN}---\n{CLEAN}", "2 YAML documents"),
    "python tag": ("a: !!python/object/apply:os.getcwd []", "python/object"),
    "octal": (CLEAN.replace("12", "012"), "octal"),
    "unindented": (CLEAN + "eyewall:networking: flannel\n", "outside `config:`"),
    "misspelt stack key": (CLEAN + "  eyewall:podCdir: 10.8.0.0/16\n", "Did you mean podCidr?"),
    "misspelt prefix": ("config:\n  eywall:apiserver: {host: a}\n", "Did you mean eyewall:apiserver?"),
    "encrypted setting": (
        CLEAN.replace("api.example.com", "{secure: 'v1:abc'}"),
        "apiserver: holds an encrypted value",
    ),
    "environment": ("environment: [prod]\n", "pulumi config --json"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refused_file_names_the_cause(saved, capsys, content, cause):
    assert main(["validate", saved(content)]) == 1
    printed = capsys.readouterr()
    assert printed.out == ""
    assert cause in printed.err


def test_the_projects_defaults_apply(saved):
    saved("name: eyewall\nruntime: python\nconfig:\n  maxNodes: {default: 7}\n  networking: flannel\n", "Pulumi.yaml")
    loaded = files.load(saved(CLEAN))
    assert (loaded.config.max_nodes, loaded.config.networking, loaded.context) == (12, "flannel", "prod")


def test_warnings_go_to_standard_error_and_do_not_fail(monkeypatch, capsys):
    text = CLEAN + "  eyewall:coredns: {enable: false}\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert main(["validate", "-"]) == 0
    printed = capsys.readouterr()
    assert "room for 1024 nodes" in printed.out
    assert printed.err.startswith("warning: coredns.enable")


def test_a_wrong_call_exits_with_2(tmp_path):
    assert main(["validate", str(tmp_path / "absent.yaml")]) == main(["render", str(tmp_path)]) == 2
    for words in ([], ["validate"], ["valdiate", "x"]):
        with pytest.raises(SystemExit, match="2"):
            main(words)


def test_render_prints_the_recorded_objects_and_nothing_else(saved, capsys):
    assert main(["render", saved(CLEAN)]) == 0
    assert list(yaml.safe_load_all(capsys.readouterr().out)) == render(config(**SETTINGS))


def test_validate_loads_nothing_heavy(saved):
    script = "import sys; from eyewall.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, "validate", saved(CLEAN)], text=True).split()
    assert "eyewall.config.model" in loaded
    assert not {"pulumi", "cryptography", "urllib3", "hcl2", "eyewall.components"} & set(loaded)


def test_the_schema_takes_the_examples_and_refuses_slips(capsys):
    assert main(["schema"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads(json.dumps(schema.schema()))
    jsonschema.Draft202012Validator.check_schema(printed)
    validator = jsonschema.Draft202012Validator(printed)
    for document in [BARE, {"pod_cidr": "10.8.0.0/16"}, *(yaml.safe_load(e.read_text()) for e in generate.EXAMPLES)]:
        validator.validate(document)
    for slip in ({"podCdir": ""}, {"cilium": {"tunnelPort": 0}}, {"config": {"eyewall:networking": "calico"}}):
        assert not validator.is_valid(slip)


TRICKY = st.sampled_from(["off", "y", "1e3", "0o17", "012", "1_0", "1.20", "~", "1:30", "<<", "2026-01-01", "a: b", ""])
DATA = st.recursive(
    st.booleans() | st.integers(-99, 99) | TRICKY | st.text(st.characters(codec="ascii"), max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TRICKY, inner, max_size=3),
)


@seeded(200)
@given(DATA)
def test_what_we_print_reads_back_in_either_yaml_version(data):
    text = output.as_yaml([[data]])
    assert documents.parse_yaml(text, "file") == yaml.safe_load(text) == [data]


@seeded(400)
@given(st.lists(st.sampled_from([*"{}[]:,-?&*!|>'\"#\n\t a1\x01", "&a ", "*a", "<<: ", "!!int ", "!!set ", "---\n"])))
def test_any_text_is_read_or_refused_in_one_line(pieces):
    try:
        documents.parse_yaml("".join(pieces), "file")
    except ConfigError as refusal:
        assert len(str(refusal).splitlines()) == 1
