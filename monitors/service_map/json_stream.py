"""Reads one large JSON array or object member by member. Whole, an agent's list can take more memory than we have."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

_SPACE = re.compile(r"[ \t\n\r]*")
_DECODER = json.JSONDecoder()


class _Scanner:
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = codecs.iterdecode(chunks, "utf-8")
        self._text = ""
        self._at = 0

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            assert space
            self._at = space.end()
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, *allowed: str) -> str:
        found = self.peek()
        if found not in allowed:
            rest = self._text[self._at : self._at + 60]
            raise ValueError(f"not the expected JSON at {rest!r}" if rest else "the JSON is empty or cut short")
        self._at += len(found)
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._text, self._at)
            except ValueError:
                if not self._read_more():
                    raise
            else:
                return value

    def _read_more(self) -> bool:
        """At least doubles what is unread, so that retrying one huge member stays linear."""
        parts = [self._text[self._at :]]
        wanted = len(parts[0])
        for chunk in self._chunks:
            parts.append(chunk)
            wanted -= len(chunk)
            if wanted <= 0:
                break
        self._text, self._at = "".join(parts), 0
        return len(parts) > 1


def _members(scanner: _Scanner, opening: str, closing: str) -> Iterator[None]:
    """Stops before each member, for the caller to read it."""
    # Go writes an empty collection as null.
    if scanner.take(opening, "n") == "n":
        for letter in "ull":
            scanner.take(letter)
    elif scanner.peek() == closing:
        scanner.take(closing)
    else:
        yield
        while scanner.take(",", closing) == ",":
            yield
    scanner.take("")


def array_items(chunks: Iterable[bytes]) -> Iterator[Any]:
    """The items of an array of objects. Raises ValueError for anything but one whole array."""
    scanner = _Scanner(chunks)
    for _ in _members(scanner, "[", "]"):
        yield scanner.value()


def object_items(chunks: Iterable[bytes]) -> Iterator[tuple[str, Any]]:
    """The keys and values of an object of arrays. Raises ValueError for anything but one whole object."""
    scanner = _Scanner(chunks)
    for _ in _members(scanner, "{", "}"):
        key = scanner.value()
        scanner.take(":")
        yield key, scanner.value()
