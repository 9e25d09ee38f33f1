"""Copies files to a machine with `ssh` and `tar`. Cloud-init, Ignition or any other provisioning does as well."""

import io
import subprocess
import tarfile
import time
from collections.abc import Sequence
from typing import Any

import pulumi
from pulumi import dynamic


def _copy(host: str, files: Sequence[Sequence[str]]) -> None:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path, text in files:
            entry, content = tarfile.TarInfo(path), text.encode()
            entry.size, entry.mode, entry.mtime = len(content), 0o600, int(time.time())
            tar.addfile(entry, io.BytesIO(content))
    subprocess.run(["ssh", host, "sudo", "tar", "-x", "-C", "/"], input=archive.getvalue(), check=True)


class _Provider(dynamic.ResourceProvider):
    def create(self, props: dict[str, Any]) -> dynamic.CreateResult:
        _copy(props["host"], props["files"])
        return dynamic.CreateResult(props["host"], {})

    def update(self, _id: str, _olds: dict[str, Any], news: dict[str, Any]) -> dynamic.UpdateResult:
        _copy(news["host"], news["files"])
        return dynamic.UpdateResult({})


class Files(dynamic.Resource):
    """Pairs of path and content, written in order and readable by root alone."""

    def __init__(self, host: str, files: pulumi.Input[list[list[str]]]) -> None:
        super().__init__(_Provider(), host, {"host": host, "files": pulumi.Output.secret(files)})
