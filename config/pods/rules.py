"""Rules that the API server has for several parts of a pod."""

import collections
from collections.abc import Iterable
from typing import Annotated

import pydantic

from eyewall.config import values
from eyewall.config.base import Settings, camel


def _can_be_passed_on(text: str) -> str:
    if "\0" in text or any("\ud800" <= character <= "\udfff" for character in text):
        raise ValueError("holds a NUL or half of a Unicode character, which no pod can be given. Remove that.")
    return text


def _has_an_item(items: tuple[object, ...]) -> tuple[object, ...]:
    if not items:
        raise ValueError("is empty, which the API server refuses. Add an item.")
    return items


NOT_EMPTY = pydantic.AfterValidator(_has_an_item)
Text = Annotated[values.RawText, pydantic.AfterValidator(_can_be_passed_on)]
DataKey = Annotated[
    str,
    values.text(r"(?!\.$|\.\.)[-._a-zA-Z0-9]{1,253}", "a key of a ConfigMap or Secret", "Use letters, digits and -_."),
]


def exactly_one(settings: Settings, *names: str) -> None:
    if sum(getattr(settings, name) is not None for name in names) != 1:
        raise ValueError(f"needs exactly one of {', '.join(map(camel, names))}.")


def no_repeats(noun: str, names: Iterable[str]) -> None:
    for name, count in collections.Counter(names).items():
        if count > 1:
            raise ValueError(f"{noun} {name} is given {count} times, which the API server refuses. Keep one.")
