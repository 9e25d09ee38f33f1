"""A minor's table of ConfigMap keys, from the flags of its own agent and operator."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eyewall.config import cilium_keys
from sandbox.cilium import programs
from sandbox.processes import run

# No program has a flag for these. The image's scripts read them, or a volume does.
_READ_BY_SCRIPTS = {
    **dict.fromkeys(("clean-cilium-bpf-state", "clean-cilium-state", "cni-uninstall", "custom-cni-conf"), "false"),
    "etcd-config": "",
}
_OPTION_FILES = {"agent": "pkg/option/config.go", "operator": "operator/option/config.go"}
_CLOUD_OPERATORS_ONLY = ("alibaba-cloud-", "aws-", "azure-", "ec2-", "eni-", "excess-ip-")


def _read_directly(file: Path) -> Iterator[tuple[str, str]]:
    """A few keys, such as bgp-secrets-namespace, have no flag and are read all the same."""
    code = file.read_text()
    constants = dict(re.findall(r'^\t(\w+) += "([-a-z0-9]+)"$', code, re.MULTILINE))
    for getter, constant in re.findall(r"\bvp\.Get(\w+)\((\w+)\)", code):
        if constant in constants and not constants[constant].startswith(_CLOUD_OPERATORS_ONLY):
            yield constants[constant], getter[0].lower() + getter[1:]


def file_of(version: str) -> Path:
    return cilium_keys.TABLES / f"{programs.minor_of(version)}.json"


def flags(version: str, program: str) -> dict[str, dict[str, str]]:
    """The lister only registers the program's flags. It starts nothing."""
    return dict(json.loads(run([programs.build(version) / "flags", program], env={})))


def generate(version: str) -> str:
    keys: dict[str, dict[str, Any]] = {name: {"defaults": {"agent": text}} for name, text in _READ_BY_SCRIPTS.items()}
    for program in cilium_keys.PROGRAMS:
        for name, flag in flags(version, program).items():
            entry = keys.setdefault(name, {})
            entry[program] = flag["type"]
            entry.setdefault("defaults", {})[program] = flag["default"]
            if flag["deprecated"]:
                entry["deprecated"] = True
    for program, file in _OPTION_FILES.items():
        for name, go_type in _read_directly(programs.source(version) / file):
            # Without a flag, the getter gives its type's zero, as it does for an empty value.
            keys.setdefault(name, {program: go_type, "defaults": {program: ""}})
    source = f"the flags of {version}"
    # One key a line, so that a new release is easy to review.
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(keys[name], sort_keys=True)}" for name in sorted(keys))
    return f'{{"format": {cilium_keys.FORMAT}, "source": {json.dumps(source)}, "keys": {{\n{lines}\n}}}}\n'
