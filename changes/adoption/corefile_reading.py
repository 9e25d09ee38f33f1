"""What the readers of a Corefile's plugins share. A reader raises ValueError for arguments that have no setting."""

import contextlib
import re
from collections.abc import Callable, Sequence
from typing import cast

from eyewall.changes.adoption.corefile_syntax import Entry
from eyewall.config import addresses, values

OptionReader = Callable[[list[str]], None]


class Reading:
    def __init__(self) -> None:
        self.settings: dict[str, object] = {}
        self.lost: list[str] = []

    def options(self, plugin: Entry, **readers: OptionReader) -> None:
        """Each option that has no reader, or that its reader refuses, is lost."""
        for option in plugin.inner:
            with contextlib.suppress(ValueError):
                if option.name in readers and not option.inner:
                    readers[option.name](option.arguments)
                    continue
            self.lost.append(f"the option {named(option.name)} of the plugin {plugin.name}")

    def switch(self, setting: str, *, to: bool = True) -> OptionReader:
        """A reader for an option that takes no argument."""

        def read(arguments: list[str]) -> None:
            require(not arguments)
            self.settings[setting] = to

        return read

    def one(self, setting: str, parse: Callable[[str], object] = str) -> OptionReader:
        """A reader for an option that takes one."""

        def read(arguments: list[str]) -> None:
            (word,) = arguments
            self.settings[setting] = parse(word)

        return read


def require(has_a_setting: bool) -> None:
    if not has_a_setting:
        raise ValueError


def named(word: str) -> str:
    """Only what looks like a name is repeated: anything else may be part of a secret."""
    return word if re.fullmatch(r"[-\w.:()]{1,63}", word, re.ASCII) else "with an unusual name"


def zone_name(word: str) -> str:
    return word.lower().removesuffix(".") or "."


def is_reverse(zone: str) -> bool:
    return "/" in zone or zone_name(zone).endswith(("in-addr.arpa", "ip6.arpa"))


def number(word: str) -> int:
    return cast(int, values.whole_number(0, 2**31 - 1).parse(word))


def resolvers(targets: Sequence[str]) -> list[str]:
    require(bool(targets))
    return [str(addresses.parse_resolver(target.removeprefix("dns://"))) for target in targets]
