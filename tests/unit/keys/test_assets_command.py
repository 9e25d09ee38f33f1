"""`eyewall assets`, against a stand-in for `pulumi stack export`."""

import json
import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.cli import assets
from eyewall.cli.main import main
from tests.unit.support import seeded

FILES = {"auth/admin.conf": "the admin", "tls/k8s/ca.key": "the key"}


def state(**components):
    resources = [
        {"urn": f"urn::{name}", "type": "eyewall:index:ControlPlaneAssets", "outputs": {"assets": {"plaintext": text}}}
        for name, text in ((name, json.dumps(files)) for name, files in components.items())
    ]
    return json.dumps({"deployment": {"resources": [{"urn": "urn::stack", "type": "pulumi:pulumi:Stack"}, *resources]}})


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs the command with a `pulumi` that prints `answer`, and under a umask that hides nothing."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.defpath}")
    monkeypatch.chdir(tmp_path)

    def run(*arguments, answer=None, script="cat answer"):
        (tmp_path / "answer").write_text(answer or state(prod=FILES))
        (tmp_path / "bin/pulumi").write_text(f'#!/bin/sh\necho "$@" >arguments\n{script}\n')
        (tmp_path / "bin/pulumi").chmod(0o755)
        return main(["assets", *arguments]), *capsys.readouterr()

    before = os.umask(0)
    yield run
    os.umask(before)


def modes(folder):
    return {(path.is_dir(), stat.S_IMODE(path.lstat().st_mode)) for path in (folder, *folder.rglob("*"))}


def test_only_the_owner_can_read_what_it_writes_and_git_ignores_it(command, tmp_path):
    status, out, _ = command("out", "--stack", "prod", "--cwd", "there")
    assert (status, out.split()) == (0, ["out/auth/admin.conf", "out/tls/k8s/ca.key"])
    assert {path: (tmp_path / "out" / path).read_text() for path in FILES} == FILES
    assert modes(tmp_path / "out") == {(True, 0o700), (False, 0o600)}
    assert (tmp_path / "out/.gitignore").read_text() == "*\n"
    assert (tmp_path / "arguments").read_text() == "stack export --show-secrets --stack=prod --cwd=there\n"


def test_a_second_run_lists_only_what_changed_and_mends_permissions(command, tmp_path):
    command("out")
    (tmp_path / "out/tls/k8s/ca.key").chmod(0o644)
    (tmp_path / "out/tls").chmod(0o755)
    _, out, _ = command("out", answer=state(prod={**FILES, "auth/admin.conf": "renewed"}))
    assert out == "out/auth/admin.conf\n"
    assert modes(tmp_path / "out") == {(True, 0o700), (False, 0o600)}


def test_a_folder_with_other_files_keeps_its_mode_and_gains_no_gitignore(command, tmp_path):
    (tmp_path / "out").mkdir(0o755)
    (tmp_path / "out/notes").touch()
    assert command("out")[0] == 0
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o755
    assert modes(tmp_path / "out/tls") == {(True, 0o700), (False, 0o600)}
    assert not (tmp_path / "out/.gitignore").exists()


def test_it_writes_through_no_link(command, tmp_path):
    command("out")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "out/auth/admin.conf").unlink()
    (tmp_path / "out/auth/admin.conf").symlink_to(tmp_path / "elsewhere/file")
    (tmp_path / "out/tls").rename(tmp_path / "old")
    (tmp_path / "out/tls").symlink_to(tmp_path / "elsewhere")
    status, _, err = command("out")
    assert (status, "out/tls is a symbolic link" in err) == (1, True)
    assert not any((tmp_path / "elsewhere").iterdir())


def test_a_folder_that_others_can_write_to_is_refused(command, tmp_path):
    (tmp_path / "out").mkdir(0o777)
    status, _, err = command("out")
    assert (status, "other users can write to out" in err) == (1, True)
    assert not any((tmp_path / "out").iterdir())


def test_one_of_several_is_chosen_by_name(command, tmp_path):
    both = state(prod=FILES, test={"auth/admin.conf": "the tester"})
    assert "prod, test. Choose one with --name" in command("out", answer=both)[2]
    assert command("out", "--name", "test", answer=both)[0] == 0
    assert (tmp_path / "out/auth/admin.conf").read_text() == "the tester"


@pytest.mark.parametrize(
    ("folder", "pulumi", "message"),
    [
        ("out", {"answer": state()}, "holds no control plane assets"),
        ("out", {"answer": '{"deployment": {}}'}, "holds no control plane assets"),
        ("out", {"answer": "Welcome!"}, "is not a stack's state"),
        ("out", {"answer": state(prod={"../escaped": "x"})}, "would be written outside"),
        (
            "out",
            {"script": "echo 'error: no stack selected' >&2; exit 255"},
            "cannot read the stack: no stack selected",
        ),
        ("answer", {}, "cannot write answer"),
    ],
)
def test_a_failure_is_one_line_and_writes_nothing(command, tmp_path, folder, pulumi, message):
    status, out, err = command(folder, **pulumi)
    assert (status, out, len(err.splitlines())) == (1, "", 1)
    assert message in err
    assert not (tmp_path / "out").exists()


def test_a_missing_pulumi_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["assets", str(tmp_path / "out")]) == 1
    assert "cannot run pulumi" in capsys.readouterr().err


WORDS = st.sampled_from(["deployment", "resources", "urn", "type", "outputs", "assets", "plaintext", "{}", "[1]"])
JSON = st.recursive(
    st.none() | st.integers() | WORDS | st.just("eyewall:index:ControlPlaneAssets"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@seeded(100)
@given(JSON, st.sampled_from(range(3)))
def test_any_answer_gives_files_or_a_message(value, depth):
    resource = {"urn": "urn::prod", "type": "eyewall:index:ControlPlaneAssets", "outputs": {"assets": value}}
    document = [value, {"deployment": {"resources": value}}, {"deployment": {"resources": [resource]}}][depth]
    try:
        found = assets.find_assets(json.dumps(document), None)
    except assets.AssetsError as refusal:
        assert "\n" not in str(refusal)
    else:
        assert all(isinstance(text, str) for text in found.values())
