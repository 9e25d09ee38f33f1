"""The data of Cilium's ConfigMap: each row's value, with `extraConfig` on top."""

from typing import TYPE_CHECKING

from eyewall.config import cilium_keys
from eyewall.config.cilium_options.option import Option
from eyewall.config.cilium_options.table import BY_KEY, OPTIONS

if TYPE_CHECKING:
    from eyewall.config.model import ClusterSettings


def cilium_options(config: "ClusterSettings", *, serve_node_health: bool = True) -> dict[str, str]:
    """Return the ConfigMap's data. `serve_node_health=False` leaves the health ports to a running kube-proxy."""
    written = {option.key: text for option in OPTIONS if (text := text_of(option, config, serve_node_health))}
    return dict(sorted({**written, **config.cilium.extra_config}.items()))


def value_of(config: "ClusterSettings", key: str) -> str:
    """One key of the ConfigMap, as Cilium reads it. Empty: the key is left out."""
    written = text_of(BY_KEY[key], config) if key in BY_KEY else ""
    return config.cilium.extra_config.get(key, written).strip()


def is_on(config: "ClusterSettings", key: str) -> bool:
    return value_of(config, key) in cilium_keys.TRUE_WORDS


def text_of(option: Option, config: "ClusterSettings", serve_node_health: bool = True) -> str:
    """What the typed settings write for one key. Empty: the key is left out."""
    if not option.is_known_to(config.cilium.version) or (option.needs and not option.needs.is_met(config)):
        return ""
    if option.copies_its_setting:
        setting = config.setting(option.name)
        value = None if setting.is_default and not option.write_default else setting.value
    else:
        value = option.value(config) if callable(option.value) else option.value
    if option.is_health_port and not serve_node_health:
        value = False if isinstance(value, bool) else None
    return as_text(value)


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    return "" if value is None else str(value)
