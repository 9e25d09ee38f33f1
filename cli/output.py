"""Results go to standard output, problems to standard error."""

import sys
from collections.abc import Iterable, Iterator, Sequence

import yaml

from eyewall.config import Problem


def report(problems: Iterable[Problem]) -> None:
    for problem in problems:
        print(f"{problem.severity}: {problem}", file=sys.stderr)


def table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Go's YAML readers, in kubectl and Pulumi, take more for a number or a boolean than Python's does.
        ambiguous = text.lower() in ("y", "n") or _is_number(text)
        style = "|" if "\n" in text else "'" if ambiguous else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


def _is_number(text: str) -> bool:
    for read in (float, lambda digits: int(digits, 0)):
        try:
            read(text)
            return True
        except ValueError:
            continue
    return False


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(documents: Iterable[object], *, explicit_start: bool = True) -> str:
    return yaml.dump_all(documents, Dumper=_Dumper, explicit_start=explicit_start, sort_keys=False, width=120)
