"""Reads large JSON arrays and objects member by member. Whole, a long list can take more memory than we have."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

_SPACE = re.compile(r"[ \t\n\r]*")
_DECODER = json.JSONDecoder()


class JsonStream:
    """JSON documents, one after another. Whatever is not the JSON asked for raises ValueError."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = codecs.iterdecode(chunks, "utf-8")
        self._text = ""
        self._at = 0
        self._failure: Exception | None = None

    def array_items(self) -> Iterator[Any]:
        """The items of an array of objects."""
        for _ in self._members("[", "]"):
            yield self.value()

    def object_items(self) -> Iterator[tuple[str, Any]]:
        """The keys and values of an object of arrays."""
        for key in self.object_keys():
            yield key, self.value()

    def object_keys(self) -> Iterator[str]:
        """Stops after each key, for the caller to read its value."""
        for _ in self._members("{", "}"):
            key = self.value()
            self._take(":")
            yield key

    def finish(self) -> None:
        """Reads to the end, which is where a source says whether it succeeded."""
        self._take("")

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each member, for the caller to read it."""
        # Go writes an empty collection as null.
        if self._take(opening, "n") == "n":
            for letter in "ull":
                self._take(letter)
        elif self._peek() == closing:
            self._take(closing)
        else:
            yield
            while self._take(",", closing) == ",":
                yield

    def _peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            assert space
            self._at = space.end()
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _take(self, *allowed: str) -> str:
        found = self._peek()
        if found not in allowed:
            rest = self._text[self._at : self._at + 60]
            raise ValueError(f"not the expected JSON at {rest!r}" if rest else "the JSON is empty or cut short")
        self._at += len(found)
        return found

    def value(self) -> Any:
        """The next value, whole."""
        self._peek()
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
        try:
            for chunk in self._chunks:
                parts.append(chunk)
                wanted -= len(chunk)
                if wanted <= 0:
                    break
        except Exception as error:
            # What came before the failure is still good, and may complete a document.
            self._failure = error
        if self._failure and len(parts) == 1:
            raise self._failure
        self._text, self._at = "".join(parts), 0
        return len(parts) > 1
