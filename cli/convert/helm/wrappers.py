"""Finds Cilium's values in a file: bare, under a parent chart's key, or inside a Flux or Argo CD object."""

from dataclasses import dataclass, field

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.values import KeyPath, Ledger, Outcome, Value, Values, as_text
from eyewall.cli.convert.yaml_files import Document, read_documents

_WRAPPER_FIELD = "it configures the deployment tool"
_ELSEWHERE = "these values are kept elsewhere; pass them as a file of their own, before this one"


@dataclass
class Release:
    """What all the files say together."""

    values: Values = field(default_factory=Values)
    version: Value = field(default_factory=lambda: Value(None))
    pools: list[Values] = field(default_factory=list)
    found: bool = False


def _is_cilium(*names: object) -> bool:
    return any(as_text(name).rpartition("/")[2].removeprefix("rke2-") == "cilium" for name in names)


def _without(tree: Document, keys: KeyPath) -> Document:
    """Copy rather than delete: a YAML alias may share the mapping with another place."""
    first, *rest = keys
    inner = tree.get(first)
    kept = {key: value for key, value in tree.items() if key != first}
    if rest and isinstance(inner, dict) and (remainder := _without(inner, tuple(rest))):
        kept[first] = remainder
    elif rest and inner is not None and not isinstance(inner, dict):
        kept[first] = inner
    return kept


class _Wrapper:
    """A mapping from which each value that we convert is removed, so that the rest can be reported."""

    def __init__(self, reader: "ReleaseReader", file: str, tree: Document, prefix: str = "") -> None:
        self._reader, self._file, self._tree, self._prefix = reader, file, tree, prefix

    def pop(self, path: str) -> object:
        keys = tuple(path.split("."))
        found = dig(self._tree, *keys)
        if found is not None:
            self._tree = _without(self._tree, keys)
        return found

    def record(self, path: str, data: object) -> Value:
        return self._reader.ledger.record(self._file, self._prefix + path, data)

    def pop_version(self, path: str) -> None:
        if (data := self.pop(path)) is not None:
            self._reader.set_version(self.record(path, data))

    def pop_reference(self, path: str) -> None:
        if (data := self.pop(path)) is not None:
            self.record(path, data).settle(Outcome.UNRESOLVED, _ELSEWHERE)

    def pop_values(self, path: str) -> Values:
        data = self.pop(path)
        return Values() if data is None else self._reader.read_values(self._file, data, self._prefix + path)

    def finish(self, reason: str = _WRAPPER_FIELD) -> None:
        for _, value in self._reader.ledger.read(self._file, self._tree, self._prefix):
            value.settle(Outcome.UNRELATED, reason)


class ReleaseReader:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.release = Release()

    def read(self, file: str, document: Document) -> None:
        if "apiVersion" in document and "kind" in document:
            self._read_object(file, document)
        elif "apiVersion" in document and "dependencies" in document:
            self._read_parent_chart(file, document)
        else:
            self.release.values.update(self.read_values(file, document, ""))

    def set_version(self, version: Value) -> None:
        self.release.version.settle(Outcome.OVERRIDDEN, f"{version.path} in {version.file} wins")
        self.release.version = version

    def read_values(self, file: str, data: object, path: str) -> Values:
        if isinstance(data, str):
            documents = read_documents(data.encode(errors="surrogatepass"), f"{file}: {path}")
            data = documents[0] if len(documents) == 1 else data
        if not isinstance(data, dict):
            self.ledger.record(file, path, data).settle(Outcome.UNRESOLVED, "it holds no mapping of values")
            return Values()
        self.release.found = True
        prefix = f"{path}." if path else ""
        if "sops" in data:
            self.ledger.record(file, f"{prefix}sops", None).settle(Outcome.SECRET, "SOPS's own data is not copied")
            data = _without(data, ("sops",))
        if not isinstance(own := data.get("cilium"), dict):
            return self.ledger.read(file, data, prefix)
        _Wrapper(self, file, _without(data, ("cilium",)), prefix).finish("it is outside the parent chart's cilium key")
        values = self.ledger.read(file, own, f"{prefix}cilium.")
        values.get("enabled").settle(Outcome.UNRELATED, "it is the parent chart's switch")
        return values

    def _read_object(self, file: str, document: Document) -> None:
        kind, name = as_text(document["kind"]), dig(document, "metadata", "name")
        wrapper = _Wrapper(self, file, document)
        chart = dig(document, "spec", "chart", "spec", "chart") or dig(document, "spec", "chartRef", "name")
        if kind == "HelmRelease" and _is_cilium(chart, name):
            wrapper.pop_version("spec.chart.spec.version")
            wrapper.pop_reference("spec.valuesFrom")
            if (patches := wrapper.pop("spec.postRenderers")) is not None:
                wrapper.record("spec.postRenderers", patches).settle(Outcome.UNSUPPORTED, "patches are not applied")
            self.release.values.update(wrapper.pop_values("spec.values"))
        elif kind == "OCIRepository" and _is_cilium(dig(document, "spec", "url")):
            wrapper.pop_version("spec.ref.tag")
        elif kind == "ConfigMap" and "cilium" in as_text(name) and (text := dig(document, "data", "values.yaml")):
            self.release.values.update(self.read_values(file, text, "data.values.yaml"))
            wrapper = _Wrapper(self, file, _without(document, ("data", "values.yaml")))
        elif kind == "Application" and (sources := _cilium_sources(document)):
            wrapper.pop("spec.sources")
            wrapper.pop("spec.source")
            for path, source in _sources(document).items():
                if path in sources:
                    self._read_argo_source(_Wrapper(self, file, source, f"{path}."))
                else:
                    self.ledger.record(file, path, None).settle(Outcome.UNRELATED, "it is not Cilium's chart")
        elif kind == "CiliumLoadBalancerIPPool":
            body = _without(_without(document, ("apiVersion",)), ("kind",))
            self.release.pools.append(self.ledger.read(file, body, f"{kind}/{name}."))
            return
        else:
            whole = self.ledger.record(file, f"{kind}/{name}" if name else kind, None)
            if kind == "Secret":
                whole.settle(Outcome.SECRET, "a Secret is not read")
            whole.settle(Outcome.UNRELATED, "it holds no values of Cilium's chart; keep applying it as before")
            return
        self.release.found = True
        wrapper.finish()

    def _read_argo_source(self, source: _Wrapper) -> None:
        if source.pop("chart") is not None:
            source.pop_version("targetRevision")
        source.pop_reference("helm.valueFiles")
        source.pop_reference("helm.fileParameters")
        text, inline = source.pop_values("helm.values"), source.pop_values("helm.valuesObject")
        if list(inline):
            for _, value in text:
                value.settle(Outcome.IGNORED, "Argo CD reads valuesObject instead")
        self.release.values.update(inline if list(inline) else text)
        parameters = source.pop("helm.parameters") or []
        for parameter in parameters if isinstance(parameters, list) else [parameters]:
            name, data = as_text(dig(parameter, "name")), dig(parameter, "value")
            if isinstance(data, str) and data.startswith("{") and not data.startswith("{{"):
                data = data.strip("{}").split(",")
            value = source.record(f"helm.parameters.{name}", data)
            # Helm's --set syntax: `list[0]` is the first member, and a backslash keeps a dot in a key.
            name = name.removeprefix("cilium.").removesuffix("[0]")
            if "[" in name:
                value.settle(Outcome.UNSUPPORTED, "write the list under valuesObject instead of by index")
            else:
                keys = name.replace("\\.", "\0").split(".")
                self.release.values.put(tuple(key.replace("\0", ".") for key in keys), value)
        source.finish()

    def _read_parent_chart(self, file: str, document: Document) -> None:
        dependencies = document["dependencies"]
        for index, dependency in enumerate(dependencies if isinstance(dependencies, list) else []):
            if isinstance(dependency, dict):
                wrapper = _Wrapper(self, file, dependency, f"dependencies[{index}].")
                if _is_cilium(dependency.get("name")):
                    wrapper.pop_version("version")
                wrapper.finish()
        _Wrapper(self, file, _without(document, ("dependencies",))).finish()


def _sources(application: Document) -> dict[str, Document]:
    listed = dig(application, "spec", "sources")
    sources = {f"spec.sources[{index}]": source for index, source in enumerate(listed if type(listed) is list else [])}
    sources["spec.source"] = dig(application, "spec", "source")
    return {path: source for path, source in sources.items() if isinstance(source, dict)}


def _cilium_sources(application: Document) -> list[str]:
    """Name the sources that are Cilium's chart, or a parent chart in a folder named after it."""
    return [
        path for path, source in _sources(application).items() if _is_cilium(source.get("chart"), source.get("path"))
    ]
