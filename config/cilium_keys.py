"""The ConfigMap keys that each Cilium minor reads, their defaults, and the values that their types take.

`python -m sandbox.cilium add` writes the tables from the programs' own flags. 1.16 cannot be built, so its table is
a written list without types, and with few defaults.
"""

import functools
import json
import pathlib
import re
from collections.abc import Mapping
from typing import NamedTuple

TABLES = pathlib.Path(__file__).parent / "cilium_key_tables"
FORMAT = 1
PROGRAMS = ("agent", "operator")

TRUE_WORDS = ("true", "True", "TRUE", "t", "T", "1")
FALSE_WORDS = ("false", "False", "FALSE", "f", "F", "0")

_TYPES_BORROWED_FROM = {"1.16": "1.17"}
_DECIMAL = r"([0-9]+(\.[0-9]*)?|\.[0-9]+)"
_DURATION_PART = re.compile(rf"{_DECIMAL}(ns|us|µs|ms|s|m|h)")
_NANOSECONDS = {"ns": 1, "us": 1e3, "µs": 1e3, "ms": 1e6, "s": 1e9, "m": 60e9, "h": 3600e9}


class Key(NamedTuple):
    types: tuple[str, ...]
    """The Go type of its flag in each program that has one."""
    deprecated: bool
    programs: tuple[str, ...] = PROGRAMS
    """Who reads it."""
    defaults: Mapping[str, str] = {}
    """What each program takes without it, as Go prints that. A program is missing where that is unknown."""


@functools.cache
def keys_of(series: str) -> dict[str, Key]:
    """Read on first use, so that settings without `extraConfig` never pay for it."""
    entries = json.loads((TABLES / f"{series}.json").read_text())["keys"]
    lender = keys_of(_TYPES_BORROWED_FROM[series]) if series in _TYPES_BORROWED_FROM else {}
    keys = {}
    for name, entry in entries.items():
        readers = tuple(program for program in PROGRAMS if program in entry)
        # The scripts that read the keys without a flag run in the agent's pod.
        own = Key(tuple(dict.fromkeys(entry[program] for program in readers)), False, readers or ("agent",))
        keys[name] = lender.get(name, own)._replace(
            deprecated=entry.get("deprecated", False), defaults=entry.get("defaults", {})
        )
    return keys


def unmet_type(key: Key, value: str) -> str | None:
    """Describe what the key takes, if Cilium would stop at `value` or read another value than it says."""
    return next(filter(None, (_unmet(go_type, value.strip()) for go_type in key.types)), None)


def whole_number(text: str) -> int | None:
    """No leading zeros, since Go would read those as octal."""
    return int(text, 0) if re.fullmatch(r"[-+]?(0|[1-9][0-9]{0,19}|0[xX][0-9a-fA-F]{1,16})", text) else None


def nanoseconds(text: str) -> int | None:
    """A bare number is no duration: some of Cilium's keys stop at it, and the others read nanoseconds."""
    unsigned = re.sub("^[-+]", "", text)
    if not re.fullmatch(f"({_DURATION_PART.pattern})+", unsigned):
        return 0 if unsigned == "0" else None
    total = sum(float(amount) * _NANOSECONDS[unit] for amount, _, unit in _DURATION_PART.findall(unsigned))
    return round(-total if text.startswith("-") else total) if total < 2**63 else None


def _unmet(go_type: str, text: str) -> str | None:
    if integer := re.fullmatch(r"(u?)int([0-9]*)", go_type):
        bits = int(integer[2] or 64)
        low, high = (0, 2**bits - 1) if integer[1] else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        number = whole_number(text)
        if number is None or not low <= number <= high:
            limits = f" from {low} to {high}" if bits < 64 else " from 0" if low == 0 else ""
            return f"a whole number{limits}, with no unit or leading zero"
    elif go_type == "bool" and text not in (*TRUE_WORDS, *FALSE_WORDS):
        return "true or false"
    elif go_type.startswith("float") and not re.fullmatch(rf"[-+]?{_DECIMAL}([eE][-+]?[0-9])?", text):
        return 'a number, such as "0.25"'
    elif go_type == "duration" and nanoseconds(text) is None:
        return "a duration with its unit, such as 500ms, 90s, 15m or 24h"
    elif go_type == "stringToString" and not _is_mapping(text):
        return "a JSON object of strings, or key=value pairs joined by commas"
    return None


def _is_mapping(text: str) -> bool:
    if not text.startswith("{"):
        return not text or bool(re.match(r"[-\w:;./@]+=", text, re.ASCII))
    try:
        return all(isinstance(value, str) for value in json.loads(text).values())
    except (ValueError, RecursionError):
        return False
