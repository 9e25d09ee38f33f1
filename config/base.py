"""The base of every group of settings."""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self, get_args, get_origin

import pydantic
from pydantic.fields import FieldInfo


@functools.lru_cache(maxsize=4096)
def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


def snake(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


class Setting(NamedTuple):
    value: Any
    is_default: bool
    is_given: bool
    """Whether the user wrote it. A preset's value is neither given nor the default."""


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
            return _values_of(data, with_implied=False)
        if not isinstance(data, Mapping):
            return data
        return {key: value for key, value in _camel_keys(cls, data).items() if not _means_default(cls, key, value)}

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _prepare(cls, data: object, validate: pydantic.ModelWrapValidatorHandler[Self]) -> Self:
        given = cls.given(data)
        filled = cls.with_defaults(given) if isinstance(given, dict) else given
        settings = validate(filled)
        if filled is not given:
            _unset_all_but(settings, given)
        return settings

    @classmethod
    def with_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Add the defaults that depend on other settings. They do not count as given."""
        return given

    @classmethod
    def model_construct(cls, _fields_set: set[str] | None = None, **values: Any) -> Self:
        """Unlike pydantic's own, this checks the values. Like it, it skips a subclass's own `__init__`."""
        settings = cls.__new__(cls)
        settings._fill(values)
        return settings

    def _fill(self, values: dict[str, Any]) -> None:
        pydantic.BaseModel.__init__(self, **values)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A copy in which `update` replaces whole keys. Unlike pydantic's own, this checks the result."""
        return self.model_construct(**{**self.given(self), **_camel_keys(type(self), update or {})})

    def setting(self, path: str) -> Setting:
        """Look up a dotted path, such as `cilium.loadBalancer.mode`."""
        step, _, rest = path.partition(".")
        name, field = _by_alias(type(self))[step]
        value = getattr(self, name)
        if rest:
            return Settings.setting(value, rest)
        return Setting(value, _is_default(value, field), name in self.model_fields_set)

    def groups(self, prefix: str = "") -> Iterator[tuple[str, "Settings"]]:
        """Yield every group of settings inside this one, with its dotted path."""
        for name, value in vars(self).items():
            if isinstance(value, Settings):
                yield prefix + camel(name), value
                yield from value.groups(f"{prefix}{camel(name)}.")


class Shape(Settings):
    """An object in Kubernetes' own shape. It counts as one setting, however many fields it has."""

    @property
    def data(self) -> dict[str, Any]:
        """As a manifest has it."""
        return self.model_dump(mode="json", exclude_defaults=True)


def section(description: str) -> Any:
    """Declare a nested group that may be left out."""
    return pydantic.Field(default_factory=dict, validate_default=True, description=description)


@functools.cache
def _by_alias(model: type[Settings]) -> dict[str, tuple[str, FieldInfo]]:
    return {camel(name): (name, field) for name, field in model.model_fields.items()}


def _camel_keys(model: type[Settings], data: Mapping[Any, Any]) -> dict[Any, Any]:
    # A key that is written both ways keeps its snake_case copy, which is then refused.
    fields = model.model_fields
    return {camel(key) if key in fields and camel(key) not in data else key: value for key, value in data.items()}


def _means_default(model: type[Settings], key: object, value: object) -> bool:
    return value in (None, "") and key in _by_alias(model)


def _is_default(value: object, field: FieldInfo) -> bool:
    if isinstance(value, Settings) and field.default_factory:
        return all(_is_default(getattr(value, name), inner) for name, inner in type(value).model_fields.items())
    return bool(value == field.default)


def _unset_all_but(settings: Settings, given: Mapping[str, Any]) -> None:
    """Otherwise a preset's values would pass for the user's, and follow them to another distribution."""
    for name in list(settings.model_fields_set):
        value = getattr(settings, name)
        if isinstance(value, Settings):
            _unset_all_but(value, value.given(given.get(camel(name), {})))
        if camel(name) not in given:
            settings.model_fields_set.remove(name)


def _values_of(value: object, *, with_implied: bool) -> Any:
    """Settings as plain data: what was given and, `with_implied`, whatever else is not the default."""
    if isinstance(value, Mapping):
        return {key: _values_of(item, with_implied=with_implied) for key, item in value.items()}
    if not isinstance(value, Settings):
        return value
    fields, found = type(value).model_fields, {}
    for name, item in value:
        inner = _values_of(item, with_implied=with_implied)
        # A caller may have added to a default mapping in place, which does not mark the field as set.
        is_filled = isinstance(inner, dict) and bool(inner)
        if name in value.model_fields_set or is_filled or (with_implied and not _is_default(item, fields[name])):
            found[camel(name)] = inner
    return found


def held_values(settings: Settings) -> dict[str, Any]:
    """Every value that `settings` holds beyond the defaults, however it got there."""
    return dict(_values_of(settings, with_implied=True))


def merged(model: type[Settings], given: Mapping[str, Any], changes: object) -> Any:
    """Lay `changes` over `given`, key by key at every depth. A list is replaced whole, and None removes a key."""
    changes = model.given(changes) if isinstance(changes, model) else changes
    if not isinstance(changes, Mapping):
        return changes
    annotations = {field.alias: field.annotation for field in model.model_fields.values()}
    result = dict(given)
    for key, change in _camel_keys(model, changes).items():
        group, step = next(groups_in(annotations.get(key)), (None, ""))
        if group and not step:
            result[key] = merged(group, given.get(key) or {}, change)
        elif isinstance(change, Mapping) and get_origin(annotations.get(key)) is dict:
            result[key] = _merged_entries(group, given.get(key) or {}, change)
        else:
            result[key] = change
    return result


def _merged_entries(group: type[Settings] | None, given: Mapping[Any, Any], changes: Mapping[Any, Any]) -> Any:
    """The keys of such a mapping are the user's own text, such as a label or a pool's name."""
    entries = dict(given)
    for key, change in changes.items():
        if change is None:
            entries.pop(key, None)
        else:
            entries[key] = merged(group, given.get(key, {}), change) if group else change
    return entries


def walk(model: type[Settings], prefix: str = "", *, into_shapes: bool = False) -> Iterator[tuple[str, FieldInfo]]:
    """Yield every setting with its dotted path. `*` stands for a key of a map or a place in a list."""
    for name, field in model.model_fields.items():
        path = prefix + camel(name)
        yield path, field
        for nested, step in groups_in(field.annotation):
            if into_shapes or not issubclass(nested, Shape):
                yield from walk(nested, f"{path}.{step}", into_shapes=into_shapes)


def groups_in(annotation: object, step: str = "") -> Iterator[tuple[type[Settings], str]]:
    if get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, Settings):
        yield annotation, step
    for inner in get_args(annotation):
        yield from groups_in(inner, f"{step}*." if get_origin(annotation) in (tuple, dict) else step)
