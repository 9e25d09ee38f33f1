"""A stack that names only a context, as the README's does, with the kubeconfig wherever kubectl would look for it."""

import os

import yaml

from sandbox.api import path
from sandbox.control_plane import CONTEXT
from sandbox.network import LOOPBACK, free_port
from sandbox.stack import Stack
from tests.support import NO_MONITORS

ONLY_THE_ENDPOINT = {"networking": "none", "coredns": {"enable": False}, "kubeProxy": {"external": True}} | NO_MONITORS


def test_the_named_context_is_used_and_never_the_current_one(plane, api, tmp_path):
    ours = yaml.safe_load(plane.kubeconfig.read_text())
    other = {
        "current-context": "other",
        "contexts": [{"name": "other", "context": {"cluster": "other"}}],
        "clusters": [{"name": "other", "cluster": {"server": f"https://127.0.0.1:{free_port(LOOPBACK)}"}}],
    }
    both = ours | other | {key: ours[key] + other[key] for key in ("contexts", "clusters")}
    for name, content in {"other": other, "both": both}.items():
        (tmp_path / name).write_text(yaml.safe_dump(content))
    stack = Stack(tmp_path / "stack")

    def up_with(host, **env):
        stack.env = env
        stack.configure(ONLY_THE_ENDPOINT | {"kubernetes:context": CONTEXT, "apiserver": {"host": host}})
        result = stack.up()
        assert "Preflight is skipped" not in result.output
        assert api.get(path("configmaps", "in-cluster"))["data"]["apiserver-host"] == host
        return result.changes.keys()

    assert up_with("one.test", KUBECONFIG=str(tmp_path / "both")) == {"create"}
    assert up_with("list.test", KUBECONFIG=f"{tmp_path / 'other'}{os.pathsep}{plane.kubeconfig}") == {"update"}
    (tmp_path / ".kube").mkdir()
    (tmp_path / "both").rename(tmp_path / ".kube" / "config")
    assert up_with("home.test", HOME=str(tmp_path)) == {"update"}
