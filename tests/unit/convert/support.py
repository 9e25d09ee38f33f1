"""Runs `eyewall convert` as a user does, and reads its output back as `eyewall validate` does."""

import contextlib
import dataclasses
import io
import pathlib
import re

import yaml

from eyewall.cli import files, main
from eyewall.config import ClusterConfig
from eyewall.config.cilium_options.config_map import cilium_options

FIXTURES = pathlib.Path(__file__).parent / "fixtures"
VERSION = "cilium.version=1.18.17"


@dataclasses.dataclass
class Result:
    status: int
    text: str
    report: str
    config: ClusterConfig | None

    @property
    def options(self):
        return cilium_options(self.config)

    @property
    def asked(self):
        return set(re.findall(r"^needed: (\S+):", self.report, re.M)) - {"kubernetes:context"}

    @property
    def ranges(self):
        return [str(network) for network in (*self.config.pod_cidr, *self.config.service_cidr)]

    def about(self, path):
        """The report's line for one input value, or nothing."""
        lines = [line for line in self.report.splitlines() if not line.startswith(("needed", "warning", "note"))]
        return next((line for line in lines if re.search(rf"^[a-z ]+: (\S+: )?{re.escape(path)}(:|$)", line)), "")


class Converter:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, source, *inputs, answers=(), flags=()):
        """An input is a path, a file's text or bytes, or data to save as YAML."""
        paths = [str(self._save(number, content)) for number, content in enumerate(inputs)]
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            status = main.main(["convert", "--from", source, *paths, *flags, *(f"--set={each}" for each in answers)])
        config = None
        if out.getvalue():
            stack_file = self.folder / "Pulumi.converted.yaml"
            stack_file.write_text(out.getvalue())
            config = files.load_config(stack_file)
            written = yaml.safe_load(out.getvalue())["config"]
            assert "version" in written["eyewall:cilium"]
            assert "eyewall:kubernetesVersion" in written
        return Result(status, out.getvalue(), err.getvalue(), config)

    def _save(self, number, content):
        if isinstance(content, pathlib.Path):
            return content
        text = content if isinstance(content, str | bytes) else yaml.safe_dump(content)
        path = self.folder / f"input{number}"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path


def tree(flat):
    """Nest dotted paths."""
    root = {}
    for path, data in flat.items():
        *parents, name = path.split(".")
        branch = root
        for parent in parents:
            if not isinstance(branch.get(parent), dict):
                branch[parent] = {}
            branch = branch[parent]
        branch[name] = data
    return root
