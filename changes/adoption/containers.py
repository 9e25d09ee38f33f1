"""A running workload's main container: its flags, and where its files come from."""

from pathlib import PurePosixPath
from typing import NamedTuple

from eyewall.changes.facts import Json


class Source(NamedTuple):
    config_map: str
    key: str


def main_container(workload: Json) -> Json:
    container: Json = workload["spec"]["template"]["spec"]["containers"][0]
    return container


def words_of(container: Json) -> list[str]:
    return [*container.get("command", []), *container.get("args", [])]


def flags_of(container: Json) -> dict[str, str]:
    """By name. One with no value is `true`."""
    words, flags = words_of(container), {}
    for word, following in zip(words, [*words[1:], "--"], strict=False):
        if _is_flag(word):
            key, has_value, value = word.lstrip("-").partition("=")
            flags[key] = value if has_value else "true" if _is_flag(following) else following
    return flags


def _is_flag(word: str) -> bool:
    return word.startswith("-") and not word[1:2].isdigit()


def source_of(workload: Json, file: str) -> Source | None:
    """None unless the main container gets the file from a ConfigMap."""
    wanted = PurePosixPath(file)
    mounts = [
        each for each in main_container(workload).get("volumeMounts", []) if wanted.is_relative_to(each["mountPath"])
    ]
    if not (mount := max(mounts, key=lambda each: len(each["mountPath"]), default=None)):
        return None
    inside = str(mount.get("subPath", "") / wanted.relative_to(mount["mountPath"]))
    for volume in workload["spec"]["template"]["spec"].get("volumes", []):
        if volume["name"] == mount["name"] and (config_map := volume.get("configMap")):
            keys = {item["path"]: item["key"] for item in config_map.get("items", [])}
            return Source(config_map["name"], keys.get(inside, inside))
    return None
