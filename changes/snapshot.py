"""What the guard remembers of a rollout. The guard's own process loads this, so it imports no model."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from typing import Final, Self

from eyewall.config.cilium_options.table import OPTIONS

FORMAT = 1
# What was recorded for a raw key still counts once the key has a typed setting.
_TYPED_NAMES = {option.raw_name: option.name for option in OPTIONS}

# Who runs an addon, or provides the endpoint ConfigMaps.
OURS: Final = "ours"
EXTERNAL: Final = "external"
OFF: Final = "off"
# The origin of a value that the user left to Eyewall.
DEFAULT = "default"


class SnapshotError(ValueError):
    """Stored text is not a snapshot that this release can read."""


class NewerFormatError(SnapshotError):
    pass


@dataclasses.dataclass(frozen=True)
class Snapshot:
    """Effective values as text, by setting name.

    A missing name is unknown and never judged, so a snapshot may be partial and a later release may add names.
    `origins` names, for a value that was not set under its own name, the setting that it follows from.
    """

    values: Mapping[str, str]
    origins: Mapping[str, str] = dataclasses.field(default_factory=dict)

    def only(self, names: Iterable[str]) -> Self:
        return type(self)({name: self.values[name] for name in names}, self.origins)

    def changed_from(self, old: "Snapshot") -> list[str]:
        """The names that both know, with different values."""
        return [name for name, value in self.values.items() if old.values.get(name, value) != value]

    def to_json(self) -> str:
        stored = {"format": FORMAT, "values": dict(self.values), "origins": dict(self.origins)}
        return json.dumps(stored, indent=1, sort_keys=True) + "\n"

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            stored = json.loads(text)
            number = int(stored["format"])
            if number <= FORMAT:
                return cls(_texts(stored["values"]), _texts(stored.get("origins", {})))
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
            raise SnapshotError("is damaged") from None
        raise NewerFormatError(f"has format {number}, from a newer Eyewall than this one, which reads format {FORMAT}")


def _texts(stored: Mapping[str, object]) -> dict[str, str]:
    return {_TYPED_NAMES.get(name, name): value for name, value in stored.items() if isinstance(value, str)}


def joined(items: Iterable[object]) -> str:
    """A list as one value."""
    return ",".join(map(str, items))


def split(value: str) -> list[str]:
    return [item for item in value.split(",") if item]
