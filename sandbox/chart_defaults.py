"""Writes the table of the paths and default values of Cilium's chart, which `eyewall convert` compares values with.

    python -m sandbox.chart_defaults CHART...

Each CHART is an unpacked release of the chart, one for every supported minor.
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from eyewall.cli.convert.helm import defaults
from eyewall.cli.convert.values import KeyPath, leaves
from eyewall.config import versions

_REFERENCE = re.compile(r"\.Values\.(\w+(?:\.\w+)*)")
_ASKED_FOR = re.compile(r'hasKey \.Values((?:\.\w+)*) "(\w+)"')
_COPIED_WHOLE = re.compile(r"(?:toYaml|toJson|omit|with|range(?: [^}]*:=)?|merge\w*) \(?\$?\.Values\.(\w+(?:\.\w+)*)")


def table(charts: list[Path]) -> str:
    """Each path has its default by the minors that share it. A path that only templates name has null."""
    releases = {versions.parse_version(_load(chart / "Chart.yaml")["version"]): chart for chart in charts}
    rows: dict[KeyPath, dict[str, list[int]]] = {}
    mappings: set[str] = set()
    for release, chart in sorted(releases.items()):
        stated = dict(leaves(_load(chart / "values.yaml")))
        text = "\n".join(_templates(chart))
        for keys, data in (dict.fromkeys(_only_in_templates(text, stated)) | stated).items():
            rows.setdefault(keys, {}).setdefault(json.dumps(data, sort_keys=True), []).append(release.minor)
        mappings.update(_COPIED_WHOLE.findall(text))
    branches = {".".join(branch) for branch in _branches(list(rows))}
    lines = [f" {json.dumps(defaults.joined(keys))}: {_row(rows[keys])}" for keys in sorted(rows)]
    return (
        f'{{"releases": {json.dumps([str(release) for release in sorted(releases)])},\n'
        f'"openMappings": {json.dumps(sorted(mappings & branches), indent=1)},\n'
        '"defaults": {\n' + ",\n".join(lines) + "\n}}\n"
    )


def _load(file: Path) -> dict[object, str]:
    return dict(yaml.safe_load(file.read_bytes()))


def _templates(chart: Path) -> Iterator[str]:
    for file in sorted([*(chart / "templates").rglob("*"), *(chart / "files").rglob("*")]):
        if file.is_file():
            yield file.read_text()


def _branches(paths: list[KeyPath]) -> set[KeyPath]:
    found: set[KeyPath] = set()
    for keys in paths:
        found.update(keys[:size] for size in range(1, len(keys)))
    return found


def _only_in_templates(text: str, stated: dict[KeyPath, object]) -> list[KeyPath]:
    named = {*_REFERENCE.findall(text), *(f"{parent}.{name}"[1:] for parent, name in _ASKED_FOR.findall(text))}
    # `AsMap` is a method of Helm's own.
    paths = [tuple(path.split(".")) for path in named - {"AsMap"}]
    branches = _branches([*paths, *stated])
    return [keys for keys in paths if keys not in branches]


def _row(minors_by_default: dict[str, list[int]]) -> str:
    cells = (f'"{" ".join(map(str, minors))}": {default}' for default, minors in minors_by_default.items())
    return "{" + ", ".join(cells) + "}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("charts", metavar="CHART", nargs="+", type=Path)
    defaults.TABLE.write_text(table(parser.parse_args().charts))
