"""The Corefile's blocks, as lines."""

from collections.abc import Iterable, Sequence


def block(head: str, lines: Iterable[str]) -> list[str]:
    return [f"{head} {{", *(f"    {line}" for line in lines), "}"]


def plugin(head: str, options: Sequence[str]) -> list[str]:
    return block(head, options) if options else [head]
