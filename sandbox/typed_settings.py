"""Writes `config/typed.py` from the model: what each settings class takes, for type checkers and editors."""

import functools
import subprocess
import sys
import types
import typing
from typing import Any

from eyewall.config import ClusterConfig, base, values
from eyewall.config.model import ClusterSettings
from sandbox import REPOSITORY

PATH = REPOSITORY / "config" / "typed.py"
_HEAD = '''\
"""What each settings class takes, in either spelling. Written by `make generate` from the model; do not edit.

None means the default and, in `ClusterConfig.derive`, takes an entry out of a mapping.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict
'''
# What a value may be written as, besides the type that the model holds it in.
_JSON_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}


@functools.cache
def settings_classes() -> list[type[base.Settings]]:
    """Each after the classes that it holds."""
    ordered: dict[type[base.Settings], None] = {}

    def visit(model: type[base.Settings]) -> None:
        for field in model.model_fields.values():
            for inner, _ in base.groups_in(field.annotation):
                visit(inner)
        for parent in model.__bases__:
            if issubclass(parent, base.Settings) and parent not in (base.Settings, base.Shape, ClusterSettings):
                visit(parent)
        ordered.setdefault(model)

    visit(ClusterConfig)
    return list(ordered)


def unformatted() -> str:
    imports: set[type] = {ClusterSettings, *settings_classes()}
    dicts = [_typed_dict(model, imports) for model in settings_classes()]
    exported = [name for model in settings_classes() for name in (model.__name__, f"{model.__name__}Dict")]
    exported = sorted([*exported, ClusterSettings.__name__])
    lines = [f"from {kind.__module__} import {kind.__name__}" for kind in imports if kind.__module__ != "builtins"]
    return "\n".join([_HEAD, *sorted(lines), f"__all__ = {exported}", *dicts])


def source() -> str:
    text = unformatted()
    for command in (["check", "--select=I", "--fix-only"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", f"--stdin-filename={PATH}"]
        text = subprocess.run(ruff, input=text, capture_output=True, text=True, check=True, cwd=REPOSITORY).stdout
    return text


def _typed_dict(model: type[base.Settings], imports: set[type]) -> str:
    lines = [f"class {model.__name__}Dict(TypedDict, total=False):"]
    for name, field in model.model_fields.items():
        accepted = _union([*_accepted(field.annotation, field.metadata, imports), "None"])
        lines += [f"    {name}: {accepted}"]
        if base.camel(name) != name:
            lines += [f"    {base.camel(name)}: {accepted}"]
    return "\n".join(lines)


def _accepted(annotation: Any, marks: list[Any], imports: set[type]) -> list[str]:
    """The alternatives that a value of this type may be given as."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return _accepted(arguments[0], [*arguments[1:], *marks], imports)
    if origin in (typing.Union, types.UnionType):
        return [each for inner in arguments if inner is not type(None) for each in _accepted(inner, marks, imports)]
    if origin is dict:
        return [f"Mapping[str, {_union([*_accepted(arguments[1], [], imports), 'None'])}]"]
    if origin is tuple:
        items = list(dict.fromkeys(_accepted(arguments[0], [], imports)))
        if any(isinstance(mark, values.OneOrMany) for mark in marks):
            return [*items, f"Sequence[{_union(items)}]"]
        # A string is a sequence of strings too, and these settings do not take one alone.
        lists = [f"list[{item}]" for item in items] if "str" in items else [f"Sequence[{_union(items)}]"]
        return [*lists, f"tuple[{_union(items)}, ...]"] if "str" in items else lists
    schema = next((mark.schema for mark in marks if isinstance(mark, values.Parsed)), {})
    if origin is typing.Literal:
        return [f"Literal{list(dict.fromkeys([*arguments, *schema.get('enum', ())]))}"]
    imports.add(annotation)
    if issubclass(annotation, base.Settings):
        return [annotation.__name__, f"{annotation.__name__}Dict"]
    written_as = schema.get("type", [])
    return [
        *(_JSON_TYPES[each] for each in ([written_as] if isinstance(written_as, str) else written_as)),
        annotation.__name__,
    ]


def _union(alternatives: list[str]) -> str:
    return " | ".join(dict.fromkeys(alternatives))
