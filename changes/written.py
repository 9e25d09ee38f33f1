"""The settings that differ from their defaults, as text that a snapshot can hold."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from eyewall.changes.snapshot import UNSET, Written, fingerprint, joined
from eyewall.config import base, cilium_keys
from eyewall.config.cilium_options import config_map, raw_keys
from eyewall.config.cilium_options.table import BY_KEY
from eyewall.config.model import ClusterSettings

_STEERING = ("allowChanges", "rollout.rollback", "rollout.soakSeconds", "rollout.timeoutSeconds")
_RAW = "cilium.extraConfig"
# A server block can hold a key, as CoreDNS's tsig plugin does.
# So can a variable whose name does not tell.
_MAY_HOLD_A_SECRET = ("coredns.extraServerBlocks", ".extraEnv")
# Thousands of pools must still fit in the record's ConfigMap.
_LONGEST = 1000
_SWITCH_OR_AMOUNT = re.compile(r"(?i:true|false|[tf])|(-?[0-9.]{1,10}(ns|us|ms|s|m|h)?){1,3}")


def written_settings(config: ClusterSettings) -> tuple[Written, Written]:
    """The settings that reach objects, and those that only steer a run."""
    found = {name: (value, default) for name, value, default in (*_leaves(config), *_raw_keys(config))}
    found = {name: pair for name, pair in found.items() if pair[0] != pair[1]}
    steering = {name: found.pop(name) for name in _STEERING if name in found}
    return _written(found), _written(steering)


def _written(pairs: Mapping[str, tuple[str, str]]) -> Written:
    values = {
        name: fingerprint(value) if len(value) > _LONGEST or name.endswith(_MAY_HOLD_A_SECRET) else value
        for name, (value, _) in pairs.items()
    }
    return Written(values, {name: default for name, (_, default) in pairs.items() if default != UNSET})


def _leaves(group: base.Settings, prefix: str = "", *, is_optional: bool = False) -> Iterator[tuple[str, str, str]]:
    """Each name, value and default. A group that `is_optional` has no values at all by default."""
    for name, field in type(group).model_fields.items():
        path, value = prefix + base.camel(name), getattr(group, name)
        default = None if is_optional else field.default
        if isinstance(value, base.Settings) and not isinstance(value, base.Shape):
            yield from _leaves(value, f"{path}.", is_optional=default is None)
        elif value == default or path == _RAW:
            continue
        elif isinstance(value, Mapping) and isinstance(next(iter(value.values()), None), base.Settings):
            yield from _across_entries(path, value)
        else:
            yield path, _text(value), _text(default)


def _across_entries(path: str, entries: Mapping[str, base.Settings]) -> Iterator[tuple[str, str, str]]:
    """One value for each field of named groups, such as pools, so that their number does not add names."""
    for name in type(next(iter(entries.values()))).model_fields:
        given = {key: getattr(each, name) for key, each in entries.items() if getattr(each, name)}
        yield f"{path}.*.{base.camel(name)}", _text(given), ""


def _text(value: Any, separator: str = ",") -> str:
    if isinstance(value, base.Shape):
        value = value.data
    elif isinstance(value, base.Settings):
        value = {base.camel(name): item for name, item in value if item is not None}
    if isinstance(value, Mapping):
        text = separator.join(f"{key}={_text(item, ' ')}" for key, item in sorted(value.items()))
        return text if separator == "," else f"{{{text}}}"
    # Not its subclasses: versions and addresses are named tuples that print themselves.
    if type(value) in (tuple, list):
        return separator.join(_text(item, " ") for item in value)
    return UNSET if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _raw_keys(config: ClusterSettings) -> Iterator[tuple[str, str, str]]:
    for key, value in config.cilium.extra_config.items():
        option, value = BY_KEY.get(key), value.strip()
        if option and option.setting and option.raw == "must-agree":
            continue
        ours = config_map.text_of(option, config) if option else ""
        if option and option.setting:
            # It counts as its typed setting, so that moving a value from one to the other is no change.
            if not config.setting(option.setting).is_given:
                default = config.setting(option.setting).value
                yield option.setting, _as_typed(value, default), _text(default)
        elif value != ours:
            yield f"{_RAW}.{key}", value if _may_show(key, value) else fingerprint(value), ours or UNSET


def _as_typed(value: str, default: object) -> str:
    if isinstance(default, bool):
        return _text(value in cilium_keys.TRUE_WORDS)
    return joined(value.replace(",", " ").split())


def _may_show(key: str, value: str) -> bool:
    """Only values that are known to be no secret."""
    if key in raw_keys.MAY_HOLD_A_SECRET or not value.isprintable() or re.search(r"://[^/]*@", value):
        return False
    is_judged = raw_keys.harm_of(key) is not raw_keys.UNJUDGED or bool(key in BY_KEY and BY_KEY[key].change)
    return is_judged or bool(_SWITCH_OR_AMOUNT.fullmatch(value))
