"""What the guard remembers of a rollout. The guard's own process loads this, so it imports no model."""

import dataclasses
import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any, Final, NamedTuple, Self

from eyewall.config.cilium_options.table import OPTIONS

FORMAT = 1
# What was recorded for a raw key still counts once the key has a typed setting.
_TYPED_NAMES = {option.raw_name: option.name for option in OPTIONS}
# Every record has this value under its raw key's name. Keeping that spares each cluster a rewrite of its record.
_STORED_NAMES = {"cilium.chaining.mode": "cilium.extraConfig.cni-chaining-mode"}

# Who runs an addon, or provides the endpoint ConfigMaps.
OURS: Final = "ours"
EXTERNAL: Final = "external"
OFF: Final = "off"
# The origin of a value that the user left to Eyewall.
DEFAULT = "default"
UNSET = "unset"
_FINGERPRINT = "sha256:"


class SnapshotError(ValueError):
    """Stored text is not a snapshot that this release can read."""


class NewerFormatError(SnapshotError):
    pass


class Written(NamedTuple):
    """The settings that differ from their defaults, and those defaults, as text by name.

    A name that is left out has its default. So a setting that a later release adds does not look like a change.
    """

    values: Mapping[str, str]
    defaults: Mapping[str, str]

    def changes_from(self, old: "Written") -> dict[str, tuple[str, str]]:
        """Each changed setting's value before and after."""
        found = {}
        for name in {**old.values, **self.values}:
            default = (self if name in self.values else old).defaults.get(name, UNSET)
            before, after = old.values.get(name, default), self.values.get(name, default)
            # A later release may record as text what an earlier one kept a fingerprint of, or the reverse.
            if before not in (after, fingerprint(after)) and after != fingerprint(before):
                found[name] = (before, after)
        return found

    def stored(self) -> dict[str, object]:
        return {"values": dict(self.values), "defaults": dict(self.defaults)}

    @classmethod
    def of_stored(cls, stored: Any) -> Self | None:
        return None if stored is None else cls(_texts(stored["values"]), _texts(stored["defaults"]))


@dataclasses.dataclass(frozen=True)
class Snapshot:
    """Effective values as text, by setting name.

    A missing name is unknown and never judged, so a snapshot may be partial and a later release may add names.
    `origins` names, for a value that was not set under its own name, the setting that it follows from.
    """

    values: Mapping[str, str]
    origins: Mapping[str, str] = dataclasses.field(default_factory=dict)
    written: Written | None = None
    """None where unknown, as in the first release's snapshots and in those read from live objects."""
    steering: Written | None = None
    """Likewise for the settings that steer a run and reach no object. Not in the JSON, so they update no record."""
    sources: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """A fingerprint of each thing that pods read, by its name in `effects/kinds.py`."""
    workloads: tuple[str, ...] = ()
    """Those that Eyewall runs."""

    def unless_default(self, name: str) -> str | None:
        """A setting as it is written. None where it has its default, or is unknown."""
        return self.written.values.get(name) if self.written else None

    def only(self, names: Iterable[str]) -> Self:
        return type(self)({name: self.values[name] for name in names}, self.origins)

    def changed_from(self, old: "Snapshot") -> list[str]:
        """The names that both know, with different values."""
        return [name for name, value in self.values.items() if old.values.get(name, value) != value]

    def to_json(self) -> str:
        values = {_STORED_NAMES.get(name, name): value for name, value in self.values.items()}
        stored: dict[str, object] = {"format": FORMAT, "values": values, "origins": dict(self.origins)}
        if self.written:
            stored |= {"written": self.written.stored(), "sources": dict(self.sources), "workloads": self.workloads}
        return json.dumps(stored, indent=1, sort_keys=True) + "\n"

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            stored = json.loads(text)
            number = int(stored["format"])
            if number <= FORMAT:
                return cls(
                    _texts(stored["values"]),
                    _texts(stored.get("origins", {})),
                    written=Written.of_stored(stored.get("written")),
                    sources=_texts(stored.get("sources", {})),
                    workloads=tuple(map(str, stored.get("workloads", ()))),
                )
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
            raise SnapshotError("is damaged") from None
        raise NewerFormatError(f"has format {number}, from a newer Eyewall than this one, which reads format {FORMAT}")


def _texts(stored: Mapping[str, object]) -> dict[str, str]:
    return {_TYPED_NAMES.get(name, name): value for name, value in stored.items() if isinstance(value, str)}


def fingerprint(text: str) -> str:
    """Stands in for a value that is too long to record, or that may hold a secret."""
    return _FINGERPRINT + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def is_fingerprint(value: str) -> bool:
    return value.startswith(_FINGERPRINT)


def joined(items: Iterable[object]) -> str:
    """A list as one value."""
    return ",".join(map(str, items))


def split(value: str) -> list[str]:
    return [item for item in value.split(",") if item]
