"""The real Helm, with a home of its own, on a sandbox cluster."""

import json
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

import yaml

from sandbox import toolchain
from sandbox.api import Json
from sandbox.network import LOOPBACK, Network
from sandbox.processes import clean_environment, run


@dataclass
class Helm:
    home: Path
    kubeconfig: Path | None = None
    """Without one, only `template` works."""
    _: KW_ONLY
    network: Network = LOOPBACK
    namespace: str = "kube-system"
    driver: str = "secret"
    """Where Helm keeps its records: `secret` or `configmap`."""

    def __call__(self, *arguments: str | Path, stdin: str = "") -> str:
        """Run any command and return its standard output."""
        self.home.mkdir(parents=True, exist_ok=True)
        env = clean_environment(self.home) | {
            "KUBECONFIG": str(self.kubeconfig or os.devnull),
            "HELM_NAMESPACE": self.namespace,
            "HELM_DRIVER": self.driver,
        }
        return run([toolchain.program("helm"), *arguments], env=env, stdin=stdin, network=self.network)

    def install(self, name: str, chart: Path, values: Mapping[str, object], *flags: str) -> None:
        """Install the release, or upgrade it. It does not wait for pods."""
        self("upgrade", "--install", name, chart, "--values=-", *flags, stdin=json.dumps(values))

    def template(self, name: str, chart: Path, values: Mapping[str, object], *flags: str) -> list[Json]:
        text = self("template", name, chart, "--values=-", *flags, stdin=json.dumps(values))
        return [each for each in yaml.safe_load_all(text) if each]

    def releases(self) -> list[str]:
        """The names of the namespace's releases, whatever their status."""
        return [each["name"] for each in json.loads(self("list", "--output=json"))]
