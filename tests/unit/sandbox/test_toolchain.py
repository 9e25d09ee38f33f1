import concurrent.futures
import time

import pytest

from sandbox import go, toolchain
from sandbox.cache import cached


@pytest.fixture(autouse=True)
def empty_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("EYEWALL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(toolchain, "_install_from_conda", lambda tool, prefix: None)
    toolchain.program.cache_clear()
    yield
    toolchain.program.cache_clear()


def install(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


@pytest.mark.parametrize(
    ("name", "script", "suitable"),
    [
        ("pulumi", "echo v3.277.0", True),
        ("pulumi", "echo v3.99.1", False),
        ("kubectl", "echo Client Version: v1.34.1", True),
        ("kubectl", "echo Client Version: v1.32.4", False),
        ("kube-apiserver", "echo Kubernetes v1.36.0", False),
        ("etcd", "echo etcd Version: 3.5.21", True),
        ("etcd", "echo etcd Version: 3.5.21; exit 1", False),
        ("go", "echo devel", False),
    ],
)
def test_an_installed_program_is_used_only_in_a_suitable_version(tmp_path, name, script, suitable):
    install(tmp_path, name, script)

    assert toolchain.program(name).is_relative_to(tmp_path / "cache") != suitable


def test_callers_at_the_same_time_fill_a_folder_once():
    fills = []

    def fill(folder):
        fills.append(folder)
        time.sleep(0.1)
        (folder / "result").write_text("whole")

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: (cached("entry", fill) / "result").read_text(), range(4)))

    assert results == ["whole"] * 4
    assert len(fills) == 1


def test_an_interrupted_fill_starts_again_from_nothing():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("entry", interrupted)

    assert [file.name for file in cached("entry", lambda folder: (folder / "whole").touch()).iterdir()] == ["whole"]


def test_a_module_is_built_again_only_when_its_files_or_flags_change(tmp_path):
    install(tmp_path, "go", f'[ "$1" = version ] && echo go1.26.8 || echo build >>{tmp_path}/builds')
    module = tmp_path / "module"
    module.mkdir()
    files = [module / name for name in ("go.mod", "go.sum", "main.go")]
    for file in files:
        file.touch()

    folders = [go.build(module, "."), go.build(module, "."), go.build(module, "-tags=other", ".")]
    for file in files:
        file.write_text("changed")
        folders.append(go.build(module, "."))

    assert folders[0] == folders[1]
    assert len(set(folders)) == len((tmp_path / "builds").read_text().split()) == 5
