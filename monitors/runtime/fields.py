"""Values from JSON that someone else wrote. One of the wrong type raises TypeError here, and not later, far away."""

import math
import sys
from typing import TypeVar

_NAME_LENGTH = 253
_Kind = TypeVar("_Kind")


def typed(kind: type[_Kind], value: object) -> _Kind:
    if type(value) is not kind:
        raise TypeError(f"{value!r:.40} is not of type {kind.__name__}")
    return value


def text(value: object) -> str:
    """Kubernetes leaves out an empty text."""
    return "" if value is None else typed(str, value)


def seconds(value: object) -> float:
    if not isinstance(value, int | float) or not 0 <= float(value) < math.inf:
        raise TypeError(f"{value!r:.40} is not a number of seconds")
    return float(value)


def name(value: object) -> str:
    """A name of the kind that Kubernetes gives. Equal ones share their memory."""
    found = typed(str, value)
    if not found.isascii() or len(found) > _NAME_LENGTH:
        raise TypeError(f"{found!r:.40} is not a name")
    return sys.intern(found)
