"""Writes the committed files that follow from the code: renders, the settings' reference and types, the packages."""

import json
import re
import types
import typing
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from eyewall.cli import files, output
from eyewall.components.monitors.dashboard.build import FILE_NAME
from eyewall.components.rendering import render
from eyewall.config import base, scraping, stack, versions
from eyewall.config.model import ClusterSettings
from eyewall.config.relabeling import Relabeling
from eyewall.config.scrape import Scrape
from eyewall.config.workload import Workload
from sandbox import REPOSITORY, typed_settings

EXAMPLES = sorted((REPOSITORY / "examples").glob("*.yaml"))
_CODE = "[the monitor's code]"

_INTRODUCTION = """\
# Settings

<!-- Written by `make generate` from the model in config/. -->

Each top-level setting is one stack key, such as `eyewall:podCidr`, and one keyword of `ClusterConfig`. Set a nested
one with `pulumi config set --path coredns.enable false`. Keys are camelCase or snake_case, and an empty value means
the default. Only `apiserver` must be given; [`distribution`](distributions.md) changes some defaults.
"""


def rendered_path(example: Path) -> Path:
    return example.parent / "rendered" / example.name


def rendered(example: Path) -> str:
    """An example's objects, less the monitors' code and the dashboard, which would bury every other difference."""
    manifests = render(files.load_config(example))
    for manifest in manifests:
        if "binaryData" in manifest:
            manifest["binaryData"] = dict.fromkeys(manifest["binaryData"], _CODE)
        if FILE_NAME in manifest.get("data", ()):
            manifest["data"][FILE_NAME] = "[the dashboard]"
        annotations = manifest.get("spec", {}).get("template", {}).get("metadata", {}).get("annotations", {})
        annotations.update({key: _CODE for key in annotations if key.endswith("/code-hash")})
    return f"# Written by `make generate` from ../{example.name}.\n{output.as_yaml(manifests)}"


def settings_reference() -> str:
    fields = {path: field for path, field in base.walk(ClusterSettings) if not _is_of_every_target(path)}
    shared = dict(base.walk(Workload))
    workloads = [path.removesuffix(".nodeSelector") for path in fields if _is_workload_key(path, fields)]
    own = {
        path: field
        for path, field in fields.items()
        if not any(path == f"{workload}.{key}" for workload in workloads for key in shared)
    }
    groups = [path for path in own if "." not in path and any(other.startswith(f"{path}.") for other in own)]
    parts = [_INTRODUCTION, _table({path: field for path, field in own.items() if path.split(".")[0] not in groups})]
    for group in groups:
        rows = {path: field for path, field in own.items() if path.startswith(f"{group}.")}
        parts += [f"## {group}\n\n{own[group].description}\n", _table(rows)]
    listed = ", ".join(f"`{workload}`" for workload in workloads)
    parts += [
        f"## Every workload\n\nThese go under any of {listed}.\n",
        _table(shared),
        _targets(),
        _images(),
        _secrets(),
    ]
    return "\n".join(parts)


def _is_workload_key(path: str, fields: dict[str, FieldInfo]) -> bool:
    return path.endswith(".nodeSelector") and path.replace(".nodeSelector", ".tolerations") in fields


def _is_of_every_target(path: str) -> bool:
    found = re.match(rf"{re.escape(scraping.GROUP)}\.\w+\.(\w+)", path)
    return bool(found and base.snake(found[1]) in Scrape.model_fields)


def _targets() -> str:
    listed = ", ".join(f"`{target}`" for target in scraping.TARGETS)
    own = {path: field for path, field in base.walk(Scrape) if "." not in path}
    head = f"## Every scraped part\n\nThese go under `{scraping.GROUP}`, in any of {listed}.\n"
    return "\n".join(
        [head, _table(own), "Each rule of those two lists has these keys.\n", _table(dict(base.walk(Relabeling)))]
    )


def _table(fields: dict[str, FieldInfo]) -> str:
    rows = ["| Setting | Default | Meaning |", "| --- | --- | --- |"]
    for path, field in fields.items():
        choices = ", ".join(f"`{choice}`" for choice in _choices(field.annotation))
        meaning = f"{choices}. {field.description}" if choices else str(field.description)
        rows.append(f"| `{path}` | {_default(field)} | {meaning.replace('|', chr(92) + '|')} |")
    return "\n".join(rows) + "\n"


def _choices(annotation: Any) -> list[object]:
    origin = typing.get_origin(annotation)
    if origin is typing.Literal:
        return list(typing.get_args(annotation))
    wrapped = typing.get_args(annotation) if origin in (typing.Annotated, typing.Union, types.UnionType) else ()
    return [choice for inner in wrapped for choice in _choices(inner)]


def _default(field: FieldInfo) -> str:
    value = field.default
    if field.is_required():
        return "required"
    if field.default_factory or value in (None, (), {}):
        return ""
    items = value if type(value) is tuple else [value]
    return ", ".join(f"`{json.dumps(item) if isinstance(item, bool) else item}`" for item in items)


def _images() -> str:
    rows = [f"| `{base.camel(name)}` | `{image}` |" for name, image in versions.IMAGES.items()]
    return "\n".join(["## Default images\n", "| Key under `images` | Image |", "| --- | --- |", *rows, ""])


def _secrets() -> str:
    rows = [f"| `{key}` | `{keyword}` |" for key, keyword in stack.SECRET_KEYS.items()]
    head = (
        "## Secrets\n\nSecrets are no part of the model. Set each with `pulumi config set --secret`, or pass it to the "
        "component. Any other setting that is encrypted is refused, since it would end up in a ConfigMap.\n"
    )
    return "\n".join([head, "| Stack key | Keyword in Python |", "| --- | --- |", *rows, ""])


def project_file() -> str:
    """pyproject.toml, with every package for the wheel. setuptools cannot find them through `package-dir`."""
    shipped = [REPOSITORY / link.name for link in (REPOSITORY / "eyewall").iterdir() if link.is_symlink()]
    folders = {file.parent.relative_to(REPOSITORY) for folder in shipped for file in folder.rglob("*.py")}
    packages = sorted(["eyewall", *(".".join(("eyewall", *folder.parts)) for folder in folders)])
    listed = "".join(f'    "{package}",\n' for package in packages)
    return re.sub(r"(?<=\npackages = \[\n)[^\]]*", listed, (REPOSITORY / "pyproject.toml").read_text())


def main() -> None:
    typed_settings.PATH.write_text(typed_settings.source())
    (REPOSITORY / "pyproject.toml").write_text(project_file())
    for example in EXAMPLES:
        rendered_path(example).parent.mkdir(exist_ok=True)
        rendered_path(example).write_text(rendered(example))
    (REPOSITORY / "docs").mkdir(exist_ok=True)
    (REPOSITORY / "docs" / "settings.md").write_text(settings_reference())


if __name__ == "__main__":
    main()
