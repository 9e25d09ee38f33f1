"""The paths and default values of Cilium's chart, for each minor. sandbox/chart_defaults.py writes the table."""

import functools
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from eyewall.cli.convert.helm.options import OPTIONS
from eyewall.cli.convert.values import KeyPath
from eyewall.config import versions

TABLE = Path(__file__).with_name("defaults.json")


def joined(keys: KeyPath) -> str:
    """Spell a path as Helm's `--set` does, where a backslash keeps a dot in a key."""
    return ".".join(key.replace(".", "\\.") for key in keys)


def parted(path: str) -> KeyPath:
    return tuple(key.replace("\\.", ".") for key in re.split(r"(?<!\\)\.", path))


@functools.cache
def _table() -> Any:
    return json.loads(TABLE.read_bytes())


@functools.cache
def releases() -> list[versions.Version]:
    """The releases that the table was made from, oldest first."""
    return list(map(versions.parse_version, _table()["releases"]))


def nearest_release(version: versions.Version) -> versions.Version:
    return min(releases(), key=lambda release: abs(release.minor - version.minor))


@functools.cache
def of(version: versions.Version) -> Mapping[KeyPath, object]:
    """Every leaf that the chart of this minor reads, with its default. Callers must not change the values."""
    minor, found = str(nearest_release(version).minor), {}
    for path, row in _table()["defaults"].items():
        for minors, default in row.items():
            if minor in minors.split():
                found[parted(path)] = default
    return found


def reads(version: versions.Version, keys: KeyPath) -> bool:
    """Whether the chart of this minor reads a value at this path."""
    above = [keys[:size] for size in range(1, len(keys) + 1)]
    is_unlisted_option = ".".join(keys) in OPTIONS and keys in every_path() and joined(keys) not in _table()["defaults"]
    return is_unlisted_option or any(path in of(version) or path in open_mappings() for path in above)


@functools.cache
def every_path() -> frozenset[KeyPath]:
    """The templates reach a few options through a variable, where the table's generator does not see them."""
    return frozenset(map(parted, [*_table()["defaults"], *OPTIONS]))


@functools.cache
def open_mappings() -> frozenset[KeyPath]:
    """The mappings that the chart copies whole, so that they take keys beyond those of their defaults."""
    return frozenset(map(parted, _table()["openMappings"]))


@functools.cache
def sections() -> frozenset[KeyPath]:
    """The paths that have others below them."""
    found: set[KeyPath] = set()
    for keys in every_path():
        found.update(keys[:size] for size in range(1, len(keys)))
    return frozenset(found)
