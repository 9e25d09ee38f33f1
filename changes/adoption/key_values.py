"""One spelling for each value of a key of Cilium, so that `5m` and `300s`, or `1` and `true`, compare as equal."""

import contextlib
import json

from eyewall.config import cilium_keys
from eyewall.config.cilium_keys import Key

_LISTS = ("stringSlice",)
_MAPPINGS = ("map", "stringToString")
_UNITS = {"h": 3600 * 10**9, "m": 60 * 10**9, "s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def normal(key: Key, text: str) -> str:
    """The result is fit to be written. Text that the key's type does not take stays as it is."""
    go_type, text = _type_of(key), text.strip()
    if go_type == "bool":
        return "true" if text in cilium_keys.TRUE_WORDS else "false" if text in ("", *cilium_keys.FALSE_WORDS) else text
    if go_type in _LISTS:
        return " ".join(text.replace(",", " ").split())
    if go_type in _MAPPINGS:
        return _mapping(text)
    if go_type == "duration":
        return _duration(text)
    if go_type.startswith(("int", "uint")):
        number = cilium_keys.whole_number(text or "0")
        return text if number is None else str(number)
    if go_type.startswith("float"):
        with contextlib.suppress(ValueError):
            return repr(float(text or "0"))
    return text


def of_default(key: Key, printed: str) -> str:
    """Go prints a list or a mapping in brackets."""
    is_collection = _type_of(key) in (*_LISTS, *_MAPPINGS)
    return normal(key, printed.removeprefix("map").removeprefix("[").removesuffix("]") if is_collection else printed)


def after_flag(key: Key, earlier: str | None, text: str) -> str:
    """The ConfigMap's spelling of a flag. A list or a mapping grows with each repeat of it."""
    if _type_of(key) in _LISTS:
        return normal(key, f"{earlier or ''} {text}")
    return f"{earlier},{text}" if earlier and _type_of(key) in _MAPPINGS else text


def _type_of(key: Key) -> str:
    return key.types[0] if key.types else "string"


def _duration(text: str) -> str:
    length = cilium_keys.nanoseconds(text or "0")
    if length is None:
        return text
    return next(f"{length // size}{unit}" for unit, size in _UNITS.items() if length % size == 0) if length else "0s"


def _mapping(text: str) -> str:
    pairs = [pair.split("=") for pair in text.split(",") if pair]
    with contextlib.suppress(ValueError, RecursionError):
        mapping = json.loads(text) if text.startswith("{") else dict(pairs)
        return json.dumps(mapping, sort_keys=True) if mapping else ""
    return text
