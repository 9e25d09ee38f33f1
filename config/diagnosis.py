"""Turns pydantic's errors into problems, and still checks the settings that did parse."""

import difflib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pydantic
from pydantic_core import ErrorDetails

from eyewall.config import base, stack
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show

_EXPECTED = {
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "dict_type": "a mapping of keys to values",
    "string_type": "text",
    "tuple_type": "a list",
}


def diagnose(settings: Mapping[str, Any], check: Callable[[ClusterSettings], Iterable[Problem]]) -> list[Problem]:
    """Return every problem of `settings`.

    A value that does not parse is left out, so that the rest can be checked. Findings that rest on its
    stand-in default would mislead, and are dropped.
    """
    problems: list[Problem] = []
    left_out: list[str] = []
    remaining: Any = settings
    while True:
        try:
            model = ClusterSettings.model_validate(remaining)
            break
        except pydantic.ValidationError as failure:
            details = failure.errors(include_url=False)
        fresh = [detail for detail in details if not _touches([_path(detail["loc"])], left_out)]
        problems += map(_problem, fresh)
        before = remaining
        for detail in details:
            remaining, removed = _without(remaining, detail["loc"])
            left_out.append(_path(removed))
            if detail["type"] == "extra_forbidden":
                left_out += _meant(detail["loc"])
        if remaining == before:
            return problems
    if "distribution" in left_out:
        return problems
    return problems + [found for found in check(model) if not _touches([found.setting, *found.related], left_out)]


def _path(location: Sequence[int | str]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in location if step != "[key]")
    return "".join(steps).removeprefix(".")


def _touches(settings: Iterable[str], others: Sequence[str]) -> bool:
    """Whether any setting is one of `others`, or lies inside or around one."""
    for setting in settings:
        for other in others:
            shorter, longer = sorted((setting, other), key=len)
            if longer == shorter or longer.startswith((f"{shorter}.", f"{shorter}[")):
                return True
    return False


def _without(data: Any, location: Sequence[int | str]) -> tuple[Any, Sequence[int | str]]:
    """Remove the deepest key on the way to `location`. A list goes whole, since its order has meaning."""
    if not location or not isinstance(data, Mapping):
        return data, ()
    spellings = [key for key in data if key == location[0]] or [k for k in data if base.camel(str(k)) == location[0]]
    if not spellings:
        return data, ()
    key = spellings[0]
    inner, removed = _without(data[key], location[1:])
    rest = {name: value for name, value in data.items() if name != key}
    return ({**rest, key: inner} if removed else rest), (location[0], *removed)


def _problem(detail: ErrorDetails) -> Problem:
    kind, value, context = detail["type"], detail["input"], detail.get("ctx", {})
    if kind == "extra_forbidden":
        message = _unknown(detail["loc"])
    elif kind == "value_error":
        message = str(context["error"])
    elif kind == "missing":
        message = "is required here, and has no default. Add it."
    elif kind == "literal_error":
        choices = context["expected"].replace("'", "")
        message = f"{show(value)} is not one of the choices. Use {choices}."
    elif kind == "model_type":
        message = f"{show(value)} is not a group of settings. Write {_keys_of(detail['loc'], value)}."
    elif kind in _EXPECTED:
        message = f"{show(value)} is not {_EXPECTED[kind]}."
    else:
        message = f"{show(value)} is not accepted. {detail['msg']}."
    # A message quotes its value, and a list's only item may have been written without the list.
    return error(_path(detail["loc"]).removesuffix("[0]"), message)


def _children(parents: Sequence[int | str]) -> list[str]:
    """The keys of the group at `parents`."""
    paths = [path.split(".") for path, _ in base.walk(ClusterSettings)] + [[name] for name in stack.SECRET_KEYS]
    inside = (path for path in paths if len(path) == len(parents) + 1)
    return [
        path[-1] for path in inside if all(step in (given, "*") for step, given in zip(path, parents, strict=False))
    ]


def _keys_of(group: Sequence[int | str], value: object) -> str:
    keys = _children(group)
    if "enable" in keys and str(value).lower() in ("true", "false"):
        return f"{_path(group)}.enable: {str(value).lower()}"
    return f"a mapping, with keys such as {', '.join(keys[:4])}"


def _plain(name: str) -> str:
    return name.replace("_", "").replace("-", "").lower()


def _meant(location: Sequence[int | str]) -> list[str]:
    """Return the setting that an unknown key most likely means, if any: a neighbour first, else one elsewhere."""
    *parents, key = location
    known = [path.split(".") for path, _ in base.walk(ClusterSettings)]
    neighbours = {_plain(name): _path([*parents, name]) for name in _children(parents)}
    elsewhere = {_plain(path[-1]): ".".join(path) for path in reversed(known) if "*" not in path}
    whole_paths = {_plain(".".join(path)): ".".join(path) for path in known}
    written = _plain(str(key))
    for options, cutoff in ((neighbours, 0.8), (whole_paths, 0.85), (elsewhere, 0.9), (neighbours, 0.6)):
        for match in difflib.get_close_matches(written, options, n=1, cutoff=cutoff):
            return [options[match]]
    return []


def _unknown(location: Sequence[int | str]) -> str:
    key = str(location[-1])
    for meant in _meant(location):
        if len(location) == 1 and "." in key:
            return f"is one key with dots in it, which nothing reads. Use `pulumi config set --path {meant} ...`."
        if meant == _path(location):
            return "is a secret, so it stays out of the model. Pass it to the component as an argument."
        if meant == _path([*location[:-1], base.camel(key)]) and key.islower() and "-" not in key:
            return f"is the same setting as {meant}, which is given too. Keep one of them."
        return f"is not a setting, so it would do nothing. Did you mean {meant}?"
    return "is not a setting, so it would do nothing. Remove it; `eyewall schema` lists the settings."
