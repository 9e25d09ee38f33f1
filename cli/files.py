"""Reads settings from a Pulumi stack file, the output of `pulumi config --json`, or a bare mapping."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from eyewall.cli import documents
from eyewall.config import ClusterConfig, ConfigError, stack
from eyewall.config.cluster_config import stack_checks
from eyewall.config.problems import Problem, error, warning

_ENCRYPTED = {"secure": ""}
HELP = "a Pulumi stack file or a bare mapping of settings, in YAML or JSON; - for standard input"
_FULL_VIEW = "pulumi config --json | eyewall COMMAND -"


class StackFile(NamedTuple):
    """A file's checked settings, with every warning, and the cluster that it names."""

    config: ClusterConfig
    warnings: tuple[Problem, ...]
    context: str | None
    kubeconfig: str | None
    kubeconfig_is_encrypted: bool


def load_config(path: str | Path) -> ClusterConfig:
    return load(path).config


def load(path: str | Path) -> StackFile:
    """Read and check a file, or standard input for `-`. Raises `ConfigError` with every problem."""
    document = documents.parse_yaml(documents.read_bytes(path), str(path))
    if not isinstance(document, Mapping):
        what = "is empty" if document is None else "holds no mapping of keys to values"
        raise documents.refusal(str(path), f"{what}. Give a Pulumi stack file, such as Pulumi.prod.yaml.")
    values, notes = _values_of(document, Path(path))
    own = {key.partition(":")[2]: value for key, value in values.items() if key.startswith(f"{stack.PROJECT}:")}
    found = stack.read_stack(own, [key for key, value in own.items() if _is_encrypted(value)])
    found.problems.extend(note for note in notes if note.severity == "error")
    warnings = [note for note in notes if note.severity == "warning"]
    try:
        config = ClusterConfig.from_stack(found)
    except ConfigError as refusal:
        raise ConfigError([*refusal.problems, *warnings]) from None
    warnings = [*config.warnings, *stack_checks(config, found), *warnings]
    context, kubeconfig = values.get("kubernetes:context"), values.get("kubernetes:kubeconfig")
    return StackFile(config, tuple(warnings), _text(context), _text(kubeconfig), _is_encrypted(kubeconfig))


def _text(value: object) -> str | None:
    return str(value) if isinstance(value, str | int) and value != "" else None


def _values_of(document: Mapping[Any, Any], path: Path) -> tuple[dict[str, Any], list[Problem]]:
    """Return every value under its `namespace:key`, and what is wrong with the file's shape."""
    notes = []
    if document and all(":" in str(key) and _is_listing_entry(entry) for key, entry in document.items()):
        listed = {key: _listed_value(entry) for key, entry in document.items()}
        return _qualified(listed, stack.PROJECT, path), []
    if not document.keys() & stack.FILE_KEYS:
        values = _qualified(document, stack.PROJECT, path)
        return values, stack.misplaced_keys(values)
    if "runtime" in document:
        raise documents.refusal(str(path), "is a project file. Give a stack's file, such as Pulumi.prod.yaml.")
    for key, value in document.items():
        # Pulumi ignores other top-level keys, which makes them a place for anchors.
        if key not in stack.FILE_KEYS and (":" in str(key) or stack.is_setting(str(key))) and value is not None:
            notes.append(error(str(key), "stands outside `config:`, where Pulumi does not read it. Indent it."))
    if document.get("environment"):
        message = f"imports values that only Pulumi can read, so they are missing here. Use `{_FULL_VIEW}`."
        notes.append(warning("environment", message))
    project, defaults = _project_beside(path)
    # As in Pulumi, a stack's key takes the place of the project's whole value.
    values = {**defaults, **_qualified(_config_of(document, path), project, path)}
    return values, notes + stack.misplaced_keys(values)


def _config_of(document: Mapping[Any, Any], path: Path) -> Mapping[Any, Any]:
    config = document.get("config") or {}
    if not isinstance(config, Mapping):
        raise documents.refusal(str(path), "has a `config:` that is no mapping. Write one `eyewall:key: value` a line.")
    return config


def _qualified(config: Mapping[Any, Any], project: str, path: Path) -> dict[str, Any]:
    values = {}
    for key, value in config.items():
        name = str(key).replace(":config:", ":", 1) if ":" in str(key) else f"{project}:{key}"
        if name in values:
            raise documents.refusal(str(path), f"has the duplicate key {name}, with and without its prefix. Keep one.")
        values[name] = value
    return values


def _project_beside(path: Path) -> tuple[str, dict[str, Any]]:
    """Return the name and the default values of the Pulumi project that a stack file belongs to."""
    candidates = (path.parent / name for name in ("Pulumi.yaml", "Pulumi.yml"))
    file = next((candidate for candidate in candidates if str(path) != "-" and candidate.is_file()), None)
    project = documents.parse_yaml(documents.read_bytes(file), str(file)) if file else None
    if file is None or not isinstance(project, Mapping):
        return stack.PROJECT, {}
    name = str(project.get("name", stack.PROJECT))
    defaults = {}
    for key, entry in _qualified(_config_of(project, file), name, file).items():
        default = entry.get("value", entry.get("default")) if isinstance(entry, Mapping) else entry
        if default is not None:
            defaults[key] = default
    return name, defaults


def _is_listing_entry(entry: object) -> bool:
    return isinstance(entry, Mapping) and "secret" in entry and entry.keys() <= {"secret", "value", "objectValue"}


def _listed_value(entry: Mapping[str, Any]) -> object:
    return _ENCRYPTED if entry["secret"] else entry.get("objectValue", entry.get("value"))


def _is_encrypted(value: object) -> bool:
    if isinstance(value, Mapping):
        return value.keys() == _ENCRYPTED.keys() or any(map(_is_encrypted, value.values()))
    return isinstance(value, list) and any(map(_is_encrypted, value))
