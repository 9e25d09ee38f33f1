"""The files beside a running Corefile, which its `hosts` and `import` lines read."""

import fnmatch
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from eyewall.changes.adoption import containers
from eyewall.changes.adoption.corefile_syntax import Entry, parse
from eyewall.changes.facts import Json


class Mounted(NamedTuple):
    """The files that come from ConfigMaps, by path, and the folders that hold nothing else."""

    files: Mapping[str, str] = {}
    folders: Sequence[str] = ()

    def text_of(self, path: str) -> str | None:
        """Empty for a file that is known not to be there. None: unknown."""
        return self.files.get(path, "" if self._is_known(path) else None)

    def _is_known(self, path: str) -> bool:
        return str(PurePosixPath(path).parent) in self.folders

    def with_imports(self, entries: Sequence[Entry]) -> list[Entry]:
        """Each `import` of known files is replaced by what they hold. One inside such a file stays."""
        found = []
        for entry in entries:
            pattern = entry.arguments[0] if entry.name == "import" and len(entry.words) == 2 else ""
            paths = [path for path in sorted(self.files) if _matches(path, pattern)]
            # k3s imports a folder that is empty unless someone has made its ConfigMap.
            if paths or ("*" in pattern and self._is_known(pattern)):
                found += parse("\n".join(self.files[path] for path in paths))
            elif (inner := self.with_imports(entry.inner)) != entry.inner:
                found.append(Entry(entry.words, inner))
            else:
                found.append(entry)
        return found


def _matches(path: str, pattern: str) -> bool:
    return path.count("/") == pattern.count("/") and fnmatch.fnmatchcase(path, pattern)


def mounted_in(deployment: Json, data_of: Callable[[str], Mapping[str, str]]) -> Mounted:
    """`data_of` gives a ConfigMap's data by its name, and nothing for one that does not exist."""
    volumes = {
        each["name"]: each.get("configMap") for each in deployment["spec"]["template"]["spec"].get("volumes", [])
    }
    files: dict[str, str] = {}
    folders = []
    for mount in containers.main_container(deployment).get("volumeMounts", []):
        if not (source := volumes.get(mount["name"])):
            continue
        data, place = data_of(source["name"]), PurePosixPath(mount["mountPath"])
        keys = {item["path"]: item["key"] for item in source.get("items", [])} or {key: key for key in data}
        texts = {path: data[key] for path, key in keys.items() if key in data}
        if "subPath" not in mount:
            folders.append(str(place))
            files |= {str(place / path): text for path, text in texts.items()}
        elif mount["subPath"] in texts:
            files[str(place)] = texts[mount["subPath"]]
    return Mounted(files, folders)
