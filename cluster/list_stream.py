"""Reads the API server's answer to a list item by item. Parsed whole, 5,000 pods would take hundreds of MiB."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator

from eyewall.changes.facts import Json

_START = re.compile(r'"items"\s*:\s*(\[|null)')
_BETWEEN = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder()


def items_in(chunks: Iterable[bytes]) -> Iterator[Json]:
    """Raises ValueError for what is no list of objects, or is cut short."""
    rest, text = codecs.iterdecode(chunks, "utf-8"), ""
    while not (start := _START.search(text)):
        text += _more(rest)
    at = start.end()
    while start[1] == "[":
        at = between.end() if (between := _BETWEEN.match(text, at)) else at
        if text.startswith("]", at):
            break
        try:
            item, at = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError):
            text, at = text[at:] + _more(rest), 0
            continue
        if not isinstance(item, dict) or not isinstance(item.get("metadata"), dict):
            raise ValueError("an item is no Kubernetes object")
        yield item
    # Only a connection that was read to its end is used again.
    for _ in rest:
        pass


def _more(rest: Iterator[str]) -> str:
    if text := next(rest, ""):
        return text
    raise ValueError("the list is missing or cut short")
