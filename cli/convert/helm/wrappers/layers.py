"""The sources of a release's values. A tool lists them in the order in which it merges them."""

from dataclasses import dataclass, field

from eyewall.cli.convert.helm import defaults
from eyewall.cli.convert.helm.wrappers.fields import Fields, chart_in
from eyewall.cli.convert.values import Outcome, Value, Values


@dataclass(eq=False)
class Inline:
    """Values as a mapping, or as YAML text. With an empty `path`, they are a whole file."""

    file: str
    path: str
    data: object
    # Why the tool does not read them, if it does not.
    ignored: str = ""


@dataclass
class FileReference:
    field: Value
    name: object
    # Without the file, the tool merges nothing in its place.
    is_optional: bool = False
    ignored: str = ""


@dataclass
class ObjectReference:
    """A key of a ConfigMap or a Secret."""

    field: Value
    kind: str
    name: str
    key: str
    # Flux's `targetPath`: the key holds one value, for this path.
    target: str = ""


@dataclass
class ParentChart:
    """The values.yaml of a chart that has Cilium's as a dependency."""

    field: Value


Layer = Inline | FileReference | ObjectReference | ParentChart | Values


@dataclass(eq=False)
class Deployment:
    """What one object of a deployment tool says of Cilium's release."""

    file: str
    layers: list[Layer] = field(default_factory=list)

    def add_inline(self, fields: Fields, path: str, ignored: str = "") -> None:
        if (data := fields.pop(path)) not in (None, ""):
            self.layers.append(Inline(fields.file, fields.prefix + path, data, ignored))

    def add_files(self, fields: Fields, path: str, ignored: str = "") -> None:
        is_list = isinstance(fields.peek(path), list)
        for place, name in fields.pop_each(path):
            self.layers.append(FileReference(fields.record(place if is_list else path), name, ignored=ignored))

    def add_assignment(self, fields: Fields, path: str, name: str, data: object) -> None:
        """Read one of Helm's `--set`: `{a,b}` is a list, `list[0]` its first member, and `\\.` a dot in a key."""
        if isinstance(data, str) and data.startswith("{") and not data.startswith("{{"):
            data = [member for member in data.strip("{}").split(",") if member]
        name, is_first = name.removeprefix("cilium.").removesuffix("[0]"), name.endswith("[0]")
        value = fields.record(path, None if data == "null" else [data] if is_first else data)
        if "[" in name:
            value.settle(Outcome.UNSUPPORTED, "write the list whole, instead of by index")
        else:
            self.layers.append(values := Values())
            values.put(defaults.parted(name), value)


@dataclass
class Found:
    """What all the files say, before their values are merged."""

    # In the order of the files.
    sources: list[Inline | Deployment] = field(default_factory=list)
    version: Value = field(default_factory=lambda: Value(None))
    pools: list[Values] = field(default_factory=list)
    # What each key of each ConfigMap holds: text, or the file that Kustomize puts there.
    config_maps: dict[tuple[str, str], Inline | FileReference] = field(default_factory=dict)
    # Kustomize's patches, each with its field and, if it is a file, that file's name.
    patches: list[FileReference] = field(default_factory=list)
    # k3s merges these in this order, whatever the order of the files.
    k3s_stages: list[Deployment] = field(default_factory=list)
    # The key under which a parent chart keeps Cilium's values.
    parent_key: str = "cilium"
    is_rke2: bool = False

    def deployment(self, fields: Fields) -> Deployment:
        self.sources.append(deployment := Deployment(fields.file))
        return deployment

    def set_version(self, version: Value | None) -> None:
        if version is not None:
            self.version.settle(Outcome.OVERRIDDEN, f"{version.path} in {version.file} wins")
            self.version = version

    def set_chart(self, fields: Fields, path: str) -> None:
        """Learn what a reference to the chart tells: whether it is RKE2's, and sometimes its version."""
        if chart := chart_in(fields.peek(path)):
            self.is_rke2 |= chart["name"] == "rke2-cilium"
            if chart["version"]:
                fields.pop(path)
                self.set_version(fields.record(path, chart["version"]))
