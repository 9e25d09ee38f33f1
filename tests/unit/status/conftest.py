import json

import pytest

from eyewall.cli import connection
from eyewall.cli.main import main
from eyewall.cluster.client import Client
from tests.unit.status.support import Server


@pytest.fixture
def status(monkeypatch, capsys, tmp_path):
    """Runs the command on a `Server`, or on one with those changes, and gives its exit status and output."""

    def run(changes, *flags, file=None):
        server = changes if isinstance(changes, Server) else Server(changes)
        monkeypatch.setattr(connection, "connect", lambda *_, **__: Client(server, lambda: server, timeout=1))
        if file:
            (tmp_path / "stack.json").write_text(json.dumps({"apiserver": {"host": "api.example.com"}} | file))
            flags = (str(tmp_path / "stack.json"), *flags)
        return main(["status", "--context", "prod", *flags]), "".join(capsys.readouterr())

    return run
