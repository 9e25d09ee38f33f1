"""A deployment tool's object, from which the fields that bear on Cilium's values are taken one by one."""

import re
from collections.abc import Iterator

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.values import KeyPath, Ledger, Outcome, Value, as_text
from eyewall.cli.convert.yaml_files import Document
from eyewall.config import constants

# A chart's name, its path or address, or the address of one release.
_CHART = re.compile(r"(?:^|/)(?P<name>(?:rke2-)?cilium)(?:[-:]v?(?P<version>\d+\.\d+\.\d+))?(?:\.tgz|@sha256:\w+|/)?$")


def chart_in(reference: object) -> re.Match[str] | None:
    """Match a reference to Cilium's chart, with the groups `name` and `version`."""
    return _CHART.search(reference) if isinstance(reference, str) else None


def members(data: object) -> list[object]:
    """A list's members. People also write a single one bare."""
    return data if isinstance(data, list) else [] if data is None else [data]


def without(tree: Document, keys: KeyPath) -> Document:
    """Copy rather than delete: a YAML alias may share the mapping with another place."""
    first, *rest = keys
    inner = tree.get(first)
    kept = {key: value for key, value in tree.items() if key != first}
    if rest and isinstance(inner, dict) and (remainder := without(inner, tuple(rest))):
        kept[first] = remainder
    elif rest and inner is not None and not isinstance(inner, dict):
        kept[first] = inner
    return kept


class Fields:
    def __init__(self, ledger: Ledger, file: str, tree: Document, prefix: str = "") -> None:
        self.ledger, self.file, self.prefix, self._tree = ledger, file, prefix, tree

    def peek(self, path: str) -> object:
        return dig(self._tree, *path.split("."))

    def pop(self, path: str) -> object:
        found = self.peek(path)
        if found is not None:
            self._tree = without(self._tree, tuple(path.split(".")))
        return found

    def pop_each(self, path: str) -> Iterator[tuple[str, object]]:
        """Take a list, and give each member with its path."""
        return ((f"{path}[{index}]", member) for index, member in enumerate(members(self.pop(path))))

    def inner(self, path: str, tree: Document) -> "Fields":
        return Fields(self.ledger, self.file, tree, f"{self.prefix}{path}.")

    def record(self, path: str, data: object = None) -> Value:
        return self.ledger.record(self.file, self.prefix + path, data)

    def pop_value(self, path: str) -> Value | None:
        data = self.pop(path)
        return None if data is None else self.record(path, data)

    def pop_patches(self, *paths: str) -> None:
        for path in paths:
            if self.pop(path):
                self.record(path).settle(Outcome.UNSUPPORTED, "it changes what the chart renders, and is not applied")

    def pop_namespace(self, *paths: str) -> None:
        """The first path that is given names the release's namespace."""
        namespace = next(filter(None, map(self.pop_value, paths)), None)
        if namespace and namespace.known and as_text(namespace.data) != constants.NAMESPACE:
            reason = f"Eyewall runs Cilium in {constants.NAMESPACE}, and cannot take it over from another namespace"
            namespace.settle(Outcome.CHANGES, reason)
        if namespace:
            namespace.settle(Outcome.UNRELATED, "it configures the deployment tool")

    def finish(self, reason: str = "it configures the deployment tool") -> None:
        for _, value in self.ledger.read(self.file, self._tree, self.prefix):
            value.settle(Outcome.UNRELATED, reason)
