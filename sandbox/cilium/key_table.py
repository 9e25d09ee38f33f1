"""A minor's table of ConfigMap keys, from the flags of its own agent and operator."""

import json
import re
from pathlib import Path

from eyewall.config import cilium_keys
from sandbox.cilium import programs
from sandbox.processes import run

# No program has a flag for these. The image's scripts read them, or a volume does.
_READ_BY_SCRIPTS = ("clean-cilium-bpf-state", "clean-cilium-state", "cni-uninstall", "custom-cni-conf", "etcd-config")


def file_of(version: str) -> Path:
    return cilium_keys.TABLES / f"{programs.minor_of(version)}.json"


def generate(version: str) -> str:
    keys: dict[str, dict[str, object]] = {name: {} for name in _READ_BY_SCRIPTS}
    for program in cilium_keys.PROGRAMS:
        # The lister only registers the flags; it starts nothing.
        for name, flag in json.loads(run([programs.build(version) / "flags", program], env={})).items():
            entry = keys.setdefault(name, {})
            entry[program] = flag["type"]
            if flag["deprecated"] or re.search(r"^\W*deprecated|\(deprecated", flag["usage"], re.IGNORECASE):
                entry["deprecated"] = True
    source = f"the flags of {version}"
    # One key a line, so that a new release is easy to review.
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(keys[name], sort_keys=True)}" for name in sorted(keys))
    return f'{{"format": {cilium_keys.FORMAT}, "source": {json.dumps(source)}, "keys": {{\n{lines}\n}}}}\n'
