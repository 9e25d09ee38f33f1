"""The base of every group of settings."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args, get_origin

import pydantic
from pydantic.fields import FieldInfo


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


class Settings(pydantic.BaseModel):
    """Frozen settings. Keys are camelCase or snake_case, and an empty value means the default."""

    model_config = pydantic.ConfigDict(
        alias_generator=camel,
        defer_build=True,
        extra="forbid",
        frozen=True,
        serialize_by_alias=True,
    )

    @classmethod
    def given(cls, data: object) -> Any:
        """Return the values that `data` sets, under their camelCase keys."""
        if isinstance(data, cls):
            return data.model_dump(exclude_unset=True)
        if not isinstance(data, Mapping):
            return data
        given = {}
        for key, value in data.items():
            # A key that is written both ways keeps its snake_case copy, which is then refused.
            name = camel(key) if key in cls.model_fields and camel(key) not in data else key
            if value not in (None, "") or not any(name == camel(field) for field in cls.model_fields):
                given[name] = value
        return given

    @pydantic.model_validator(mode="before")
    @classmethod
    def _prepare(cls, data: object) -> object:
        given = cls.given(data)
        return cls.with_defaults(given) if isinstance(given, dict) else given

    @classmethod
    def with_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Add the defaults that depend on other settings."""
        return given


def section(description: str) -> Any:
    """Declare a nested group that may be left out."""
    return pydantic.Field(default_factory=dict, validate_default=True, description=description)


def walk(model: type[Settings], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Yield every setting with its dotted path. `*` stands for a key of a map or a place in a list."""
    for name, field in model.model_fields.items():
        path = prefix + camel(name)
        yield path, field
        for nested, step in _groups_in(field.annotation):
            yield from walk(nested, f"{path}.{step}")


def _groups_in(annotation: object, step: str = "") -> Iterator[tuple[type[Settings], str]]:
    if get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, Settings):
        yield annotation, step
    for inner in get_args(annotation):
        yield from _groups_in(inner, f"{step}*." if get_origin(annotation) in (tuple, dict) else step)
