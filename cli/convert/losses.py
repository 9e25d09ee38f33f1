"""Tells of grave losses where nobody can miss them: at the top of the stack file, and at both ends of the report."""

import textwrap
from collections.abc import Iterable, Iterator

from eyewall.cli.convert.output import one_line
from eyewall.cli.convert.values import Value

_WHAT = "that may carry traffic, enforce policy or place pods"
_MOST_REASONS = 5
_MOST_PATHS_IN_A_LINE = 3
_MOST_PATHS_IN_THE_MARK = 30


def mark(lost: list[Value]) -> str:
    """A comment for the stack file. It is the same whatever the order of the input."""
    if not lost:
        return ""
    paths = one_line(_listed(sorted(value.path for value in lost), _MOST_PATHS_IN_THE_MARK))
    lines = [
        f"INCOMPLETE: this file lacks values {_WHAT}:",
        *textwrap.wrap(paths, 116, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False),
        "The report of `eyewall convert` says why. Deal with each before you apply this file.",
    ]
    return "".join(f"# {line}\n" for line in lines)


def summary(lost: list[Value]) -> Iterator[str]:
    paths_by_reason: dict[str, list[str]] = {}
    for value in lost:
        paths_by_reason.setdefault(value.reason, []).append(value.path)
    groups = list(paths_by_reason.items())
    if groups:
        yield f"error: the stack file is incomplete. It lacks {_count(len(lost))} {_WHAT}:"
    for reason, paths in groups[:_MOST_REASONS]:
        yield f"  - {_listed(paths, _MOST_PATHS_IN_A_LINE)}: {reason}"
    if rest := [paths[0] for _, paths in groups[_MOST_REASONS:]]:
        yield f"  - {_listed(rest, _MOST_PATHS_IN_A_LINE)}: see below"


def last_line(lost: list[Value]) -> Iterator[str]:
    """A long report scrolls its start out of sight."""
    if lost:
        paths = _listed((value.path for value in lost), _MOST_PATHS_IN_A_LINE)
        yield f"error: the file lacks {paths}, so the cluster would change."


def _count(number: int) -> str:
    return "1 value" if number == 1 else f"{number} values"


def _listed(paths: Iterable[str], most: int) -> str:
    distinct = list(dict.fromkeys(paths))
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most} more" if distinct[most:] else "")
