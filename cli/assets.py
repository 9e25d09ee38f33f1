"""`eyewall assets`: write a stack's control plane assets to a folder that only its owner can read."""

import argparse
import json
import os
import stat
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from eyewall.config import constants


class AssetsError(Exception):
    """The message is fit to print, and holds no key."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where to write; made if it is missing")
    parser.add_argument("--stack", "-s", help="the Pulumi stack (default: the selected one)")
    parser.add_argument("--cwd", "-C", help="the Pulumi project's folder (default: the current one)")
    parser.add_argument("--name", help="which ControlPlaneAssets, if the stack has several")


def run(args: argparse.Namespace) -> int:
    try:
        assets = find_assets(_export_state(args.stack, args.cwd), args.name)
        changed = write_assets(assets, args.folder)
    except AssetsError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    for path in changed:
        print(args.folder / path)
    print(f"Wrote {len(changed)} files; {len(assets) - len(changed)} were up to date.", file=sys.stderr)
    return 0


def _export_state(stack: str | None, cwd: str | None) -> str:
    # State, not stack outputs: an update that cannot reach the cluster yet saves the assets, but exports nothing.
    command = ["pulumi", "stack", "export", "--show-secrets"]
    command += [f"--{flag}={value}" for flag, value in (("stack", stack), ("cwd", cwd)) if value]
    try:
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    except OSError as error:
        raise AssetsError(f"cannot run pulumi, which holds the assets: {error.strerror}. Put it on PATH.") from None
    if result.returncode != 0:
        raise AssetsError(f"Pulumi cannot read the stack: {result.stderr.strip().removeprefix('error: ')}")
    return result.stdout


def find_assets(state: str, name: str | None) -> dict[str, str]:
    """The map of path to content in the output of `pulumi stack export --show-secrets`."""
    try:
        resources = json.loads(state)["deployment"].get("resources") or []
        found = [
            (resource["urn"].rpartition("::")[2], _reveal(resource["outputs"]["assets"]))
            for resource in resources
            if resource["type"] == constants.CONTROL_PLANE_ASSETS_TYPE and resource.get("outputs", {}).get("assets")
        ]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise AssetsError("Pulumi's answer is not a stack's state, so there is nothing to write.") from None
    if not found:
        raise AssetsError("the stack holds no control plane assets. Set bootstrap.enable to true and run `pulumi up`.")
    chosen = [assets for found_name, assets in found if name in (None, found_name)]
    if len(chosen) != 1:
        listed = ", ".join(sorted(found_name for found_name, _ in found))
        raise AssetsError(f"the stack holds the control plane assets of: {listed}. Choose one with --name.")
    return chosen[0]


def _reveal(secret: Mapping[str, Any]) -> dict[str, str]:
    return {path: str(content) for path, content in json.loads(secret["plaintext"]).items()}


def write_assets(assets: Mapping[str, str], folder: Path) -> list[str]:
    """Write folders as 0700 and files as 0600, and return the paths whose content changed."""
    for path in assets:
        if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
            raise AssetsError(f"the stack's asset {path!r} would be written outside {folder}. Run `pulumi up` again.")
    try:
        _prepare(folder)
        return [path for path, content in sorted(assets.items()) if _write(folder, path, content.encode())]
    except OSError as error:
        raise AssetsError(f"cannot write {error.filename or folder}: {error.strerror}.") from None


def _prepare(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = folder.stat()
    if status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise AssetsError(
            f"other users can write to {folder}, so they could swap the keys or redirect them. "
            "Name a new folder, or one of your own after `chmod go-w`."
        )
    if not any(folder.iterdir()):
        folder.chmod(0o700)
        _write(folder, ".gitignore", b"*\n")


def _write(folder: Path, path: str, content: bytes) -> bool:
    *parents, name = PurePosixPath(path).parts
    for parent in parents:
        folder /= parent
        if folder.is_symlink():
            raise AssetsError(f"{folder} is a symbolic link, so keys would land elsewhere. Remove it.")
        folder.mkdir(mode=0o700, exist_ok=True)
        folder.chmod(0o700)
    target = folder / name
    if target.is_file() and not target.is_symlink() and target.read_bytes() == content:
        target.chmod(0o600)
        return False
    # The file is private from its first byte, and a reader never sees half of it.
    descriptor, temporary = tempfile.mkstemp(dir=folder, prefix=f".{name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        Path(temporary).replace(target)
    finally:
        Path(temporary).unlink(missing_ok=True)
    return True
