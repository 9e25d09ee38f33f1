"""What a running program's configuration comes to in Eyewall's settings."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pydantic

from eyewall.config.model import ClusterSettings


class Carried(NamedTuple):
    settings: Mapping[str, object]
    """Values as a stack file holds them, by dotted path, such as `coredns.cache.ttlSeconds`."""
    lost: Sequence[str] = ()
    """Each thing that has an effect and no setting, by name, such as `the plugin autopath`. It quotes no secret."""

    def losing(self, more: Iterable[str]) -> "Carried":
        return self._replace(lost=[*self.lost, *more])


def nested(settings: Mapping[str, object]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for path, value in settings.items():
        *groups, key = path.split(".")
        functools.reduce(lambda group, step: group.setdefault(step, {}), groups, tree)[key] = value
    return tree


def checked(settings: Mapping[str, object], lost: Iterable[str]) -> Carried:
    """Leave out what an add-on has by default. A value that its setting does not take is lost."""
    kept, refused = {}, []
    for path, value in settings.items():
        try:
            setting = ClusterSettings.model_validate(nested({path: value})).setting(path)
        except pydantic.ValidationError:
            refused.append(f"a value that {path} does not take")
            continue
        if not setting.is_default or "." not in path:
            kept[path] = setting.value if type(setting.value) is int else value
    return Carried(kept, list(dict.fromkeys([*lost, *refused])))
