"""Pulumi's Kubernetes provider, as a folder of plugins that a stack can link into its own home."""

import importlib.metadata
import os
import sys
from pathlib import Path

from sandbox import REPOSITORY, SandboxError, go
from sandbox.cache import cached
from sandbox.processes import run
from sandbox.progress import progress
from sandbox.toolchain import program

MODULE = REPOSITORY / "sandbox" / "modules" / "provider"


def compiled() -> Path:
    """Where Go is installed, this needs no Python package, so CI starts it first."""
    return go.build(MODULE, "-ldflags=-s -w", ".")


def built() -> Path:
    """The provider compiled from source. Tests use this one, so that every machine runs the same code."""
    programs = compiled()

    def install(home: Path) -> None:
        # `plugin install --file` keeps the file's name, and Pulumi finds a plugin by that name.
        executable = home / "pulumi-resource-kubernetes"
        executable.hardlink_to(programs / "provider")
        _install_plugin(home, "--file", str(executable))

    return cached(f"{programs.name}-as-{_sdk_version()}", install) / "plugins"


def released_or_built() -> Path:
    """The release that matches the SDK, or the build if that cannot be had or EYEWALL_PROVIDER is `build`."""
    choice = os.environ.get("EYEWALL_PROVIDER", "")
    if choice == "build":
        return built()
    if choice:
        raise SandboxError(f"EYEWALL_PROVIDER is {choice!r}. Set it to `build` to skip the download, or unset it.")
    try:
        return cached(f"provider-release-{_sdk_version()}", _download) / "plugins"
    except SandboxError as error:
        print(f"{str(error).strip()}\nThe download failed, so the provider is built from source.", file=sys.stderr)
        return built()


def _download(home: Path) -> None:
    mirror = os.environ.get("EYEWALL_PLUGIN_SERVER")
    with progress(f"Downloading Pulumi's Kubernetes provider {_sdk_version()}"):
        _install_plugin(home, *(["--server", mirror] if mirror else []))


def _install_plugin(home: Path, *source: str) -> None:
    # The user's environment stays, since a download may need its proxy and certificates.
    env = {**os.environ, "PULUMI_HOME": str(home), "PULUMI_SKIP_UPDATE_CHECK": "true"}
    run([program("pulumi"), "plugin", "install", "resource", "kubernetes", _sdk_version(), *source], cwd=home, env=env)


def _sdk_version() -> str:
    return importlib.metadata.version("pulumi-kubernetes")


if __name__ == "__main__":
    print(built())
