"""Turns pydantic's errors into problems, and still checks the settings that did parse."""

import difflib
import functools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pydantic
from pydantic_core import ErrorDetails

from eyewall.config import base, stack
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show

# Bounds on what is looked at, since keys are the user's text and a mapping may even hold itself.
_LONGEST_PATH = 1000
_DEEPEST_SETTING = 10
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
    left_out = _Paths()
    remaining = _copied(settings)
    while True:
        try:
            model = ClusterSettings.model_validate(remaining)
            break
        except pydantic.ValidationError as failure:
            details = failure.errors(include_url=False)
        fresh = [detail for detail in details if not left_out.touches(_path(detail["loc"]))]
        problems += map(_problem, fresh)
        ways = [(detail["loc"], way) for detail in details if (way := _reachable(remaining, detail["loc"]))]
        if not ways:
            return problems
        for location, way in ways:
            mapping, key = way[-1]
            mapping.pop(key, None)
            left_out.add([_path(location[: len(way)])])
        left_out.add(
            meant for detail in details if detail["type"] == "extra_forbidden" for meant in _meant(detail["loc"])
        )
    if left_out.touches("distribution"):
        return problems
    return problems + [
        found for found in check(model) if not any(map(left_out.touches, (found.setting, *found.related)))
    ]


def _path(location: Sequence[int | str]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in location if step != "[key]")
    return "".join(steps).removeprefix(".")


class _Paths:
    """A set of settings' paths."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._groups: set[str] = set()

    def add(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._paths.add(path)
            self._groups.update(_groups_around(path))

    def touches(self, path: str) -> bool:
        """Whether `path` is one of them, or lies inside or around one."""
        return path in self._groups or not self._paths.isdisjoint([path, *_groups_around(path)])


def _groups_around(path: str) -> list[str]:
    return [path[: step.start()] for step in re.finditer(r"[.\[]", path[:_LONGEST_PATH])]


def _copied(data: Any, depth: int = 0) -> Any:
    is_copied = isinstance(data, Mapping) and depth < _DEEPEST_SETTING
    return {key: _copied(value, depth + 1) for key, value in data.items()} if is_copied else data


def _reachable(data: Any, location: Sequence[int | str]) -> list[tuple[dict[Any, Any], Any]]:
    """Each mapping on the way to `location`, with the key taken from it. It ends at a list, which is left out whole."""
    steps = []
    for step in location:
        spellings = [key for key in (step, base.snake(str(step))) if isinstance(data, dict) and key in data]
        if not spellings:
            break
        steps.append((data, spellings[0]))
        data = data[spellings[0]]
    return steps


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


@functools.cache
def _known_paths(*, into_shapes: bool = False) -> list[list[str]]:
    return [path.split(".") for path, _ in base.walk(ClusterSettings, into_shapes=into_shapes)]


def _children(parents: Sequence[int | str]) -> list[str]:
    """The keys of the group at `parents`."""
    paths = _known_paths(into_shapes=True) + [[name] for name in stack.SECRET_KEYS]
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
    known = _known_paths()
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
