"""Merges the sources of values in each tool's order, and finds the files that a tool refers to among those given."""

import itertools
import os
from pathlib import PurePath

from eyewall.cli.convert.helm import defaults, recognition
from eyewall.cli.convert.helm.wrappers.fields import Fields, without
from eyewall.cli.convert.helm.wrappers.layers import (
    Deployment,
    FileReference,
    Found,
    Inline,
    Layer,
    ObjectReference,
    ParentChart,
)
from eyewall.cli.convert.values import Expression, Ledger, Outcome, Value, Values, as_text
from eyewall.cli.convert.yaml_files import read_documents

_NOT_GIVEN = "these values were not read; pass the file that holds them too"
# What `helm get values` prints above them reads as a key.
_HEADERS = ("USER-SUPPLIED VALUES", "COMPUTED VALUES")


class Merger:
    def __init__(self, found: Found, ledger: Ledger, notes: list[str]) -> None:
        self._found, self._ledger, self._notes = found, ledger, notes
        # The sources that no reference has claimed yet.
        self._free = list(found.sources)

    def merged(self) -> Values:
        deployments = [each for each in self._found.sources if isinstance(each, Deployment)]
        for step in (self._by_name, self._by_position):
            for deployment in deployments:
                deployment.layers = list(itertools.chain.from_iterable(map(step, deployment.layers)))
        self._apply_patches()
        values = Values()
        for source in self._free:
            for layer in source.layers if isinstance(source, Deployment) else [source]:
                values.update(self._read(layer))
        return values

    def _by_name(self, layer: Layer) -> list[Layer]:
        if isinstance(layer, ObjectReference) and layer.kind == "ConfigMap":
            held = self._found.config_maps.get((layer.name, layer.key))
            sources = [held] if isinstance(held, Inline) else self._given(held) if held else []
            if layer.target and isinstance(held, Inline):
                return [self._single(layer, held.data)]
        elif isinstance(layer, FileReference):
            sources = self._given(layer)
        else:
            return [layer]
        inline = [each for each in sources if isinstance(each, Inline)]
        if not inline or (isinstance(layer, ObjectReference) and layer.target):
            return [layer]
        for each in inline:
            each.ignored = layer.ignored if isinstance(layer, FileReference) else ""
        return self._claim(layer.field, inline)

    def _given(self, reference: FileReference) -> list[Inline | Deployment]:
        """The sources in the given file that the reference names. Files may have been moved, so the name decides."""
        name = as_text(reference.name)
        wanted = PurePath(os.path.abspath(PurePath(reference.field.file).parent / name)).parts  # noqa: PTH100
        files = {each.file for each in self._found.sources if PurePath(each.file).name == PurePath(name).name}
        ranks = {file: _shared_tail(wanted, PurePath(os.path.abspath(file)).parts) for file in files}  # noqa: PTH100
        best = [file for file in files if ranks[file] == max(ranks.values())]
        is_taken = best and best[0] in self._claimed_files() and ranks[best[0]] < len(wanted)
        return [each for each in self._found.sources if [each.file] == best and not is_taken]

    def _claimed_files(self) -> set[str]:
        return {each.file for each in self._found.sources if each not in self._free}

    def _by_position(self, layer: Layer) -> list[Layer]:
        """Values that are kept in the cluster, or in a parent chart, have no name to go by."""
        if not isinstance(layer, ParentChart | ObjectReference) or (
            isinstance(layer, ObjectReference) and layer.target
        ):
            return [layer]
        if isinstance(layer, ObjectReference) and (layer.name, layer.key) in self._found.config_maps:
            return [layer]
        spare = next((each for each in self._free if isinstance(each, Inline)), None)
        if spare is None:
            return [layer]
        self._notes.append(f"{spare.file} was taken for the values that {layer.field.path} refers to.")
        return self._claim(layer.field, [spare])

    def _claim(self, field: Value, sources: list[Inline]) -> list[Layer]:
        field.settle(Outcome.CARRIED)
        self._free = [each for each in self._free if each not in sources]
        return list(sources)

    def _apply_patches(self) -> None:
        """A patch that is a HelmRelease of its own merges like a later file."""
        for patch in self._found.patches:
            releases = [each for each in self._given(patch) if isinstance(each, Deployment)] if patch.name else []
            if releases:
                patch.field.settle(Outcome.CARRIED)
                self._free = [*(each for each in self._free if each not in releases), *releases]
            patch.field.settle(Outcome.UNSUPPORTED, "it may change Cilium's release or its objects, and is not applied")

    def _single(self, reference: ObjectReference, data: object) -> Values:
        reference.field.settle(Outcome.CARRIED)
        values, path = Values(), f"{reference.field.path} ({reference.target})"
        values.put(defaults.parted(reference.target), self._ledger.record(reference.field.file, path, data))
        return values

    def _read(self, layer: Layer) -> Values:
        if isinstance(layer, Values):
            return layer
        if isinstance(layer, Inline):
            values = self._read_inline(layer)
            for _, value in values if layer.ignored else ():
                value.settle(Outcome.IGNORED, layer.ignored)
            return Values() if layer.ignored else values
        if isinstance(layer, ObjectReference) and layer.target:
            return self._single(layer, Expression())
        if isinstance(layer, FileReference) and (layer.ignored or layer.is_optional):
            layer.field.settle(Outcome.IGNORED, layer.ignored or "it holds the chart's defaults")
        layer.field.settle(Outcome.UNRESOLVED, _NOT_GIVEN)
        return Values()

    def _read_inline(self, source: Inline) -> Values:
        file, data, prefix = source.file, source.data, f"{source.path}." if source.path else ""
        if isinstance(data, str) and not self._is_hidden_whole(data):
            documents = read_documents(data.encode(errors="surrogatepass"), f"{file}: {source.path}") or [{}]
            data = documents[0] if len(documents) == 1 else data
        if not isinstance(data, dict):
            self._ledger.record(file, source.path, None).settle(Outcome.UNRESOLVED, "it holds no readable values")
            return Values()
        data = {key: member for key, member in data.items() if key not in _HEADERS}
        if "sops" in data:
            self._ledger.record(file, f"{prefix}sops", None).settle(Outcome.SECRET, "SOPS's own data is not copied")
            data = without(data, ("sops",))
        key = recognition.parent_key(data, self._found.parent_key)
        own = data[key] if key else data
        if isinstance(own, dict) and not source.path:
            recognition.require_cilium(own, file)
        if key is None or not isinstance(own, dict):
            return self._ledger.read(file, recognition.with_removed_defaults(data), prefix)
        self._found.is_rke2 |= key == "rke2-cilium"
        Fields(self._ledger, file, without(data, (key,)), prefix).finish(f"it is outside the parent chart's {key} key")
        values = self._ledger.read(file, own, f"{prefix}{key}.")
        values.get("enabled").settle(Outcome.UNRELATED, "it is the parent chart's switch")
        return values

    @staticmethod
    def _is_hidden_whole(text: str) -> bool:
        """Encrypted text or a lone variable is one word, where values have a colon and a space."""
        return len(text.split()) == 1 and not text.lstrip().startswith('{"') and text.strip() != "{}"


def _shared_tail(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    return next((index for index, (left, right) in enumerate(pairs) if left != right), min(len(one), len(other)))
