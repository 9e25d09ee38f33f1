"""Chart values as the chart itself reads them: with its defaults, its switches and its `extraConfig`."""

import copy
from typing import Any

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.draft import Draft, nested
from eyewall.cli.convert.helm import defaults, no_effect
from eyewall.cli.convert.helm.options import OPTIONS
from eyewall.cli.convert.values import Outcome, Value, Values, as_text
from eyewall.config import versions

_PATH_OF_KEY = {key: path for path, (key, _) in OPTIONS.items()}
_TUNNELS = {"vxlan": "tunnel", "geneve": "tunnel", "disabled": "native"}


class Chart:
    def __init__(self, values: Values, draft: Draft, chart_version: Value) -> None:
        self.values, self.draft = values, draft
        self.version = self._pin_version(chart_version)
        pinned = draft.entries.get(("cilium", "version"))
        # The input names no release that Eyewall supports, so `version` is a stand-in.
        self.is_version_guessed = bool(pinned and pinned.question)
        # The release that the input names, even if it is not supported.
        named = (versions.leading_version(as_text(each.data)) for each in (values.get("image.tag"), chart_version))
        self.named_release = next((each for each in named if each and each.major == 1), self.version)
        no_effect.fold(values, self.version, chart_version, is_guessed=self.is_version_guessed, notes=draft.notes)
        self._follow_renames()
        self._fold_extra_config()

    @property
    def is_upstream(self) -> bool:
        """False where `--set` chose another naming, under which more of the chart's defaults must be written."""
        return (self.draft.get("cilium.naming") or self.draft.get("naming")) == "upstream"

    def get(self, path: str, default: object = None) -> Value:
        return self.values.get(path, OPTIONS[path][1] if path in OPTIONS else default)

    def flag(self, path: str, default: bool = False) -> bool:
        return self.get(path).flag(bool(OPTIONS[path][1]) if path in OPTIONS else default)

    def default(self, path: str) -> Any:
        """What the chart's values.yaml has at a path, for the pinned minor. None if it has nothing."""
        return self._merged(path, with_changes=False)

    def tree(self, path: str) -> tuple[Any, list[Value]]:
        """The data at a path once Helm has merged it with the defaults, and the values that the input changed there."""
        keys = defaults.parted(path)
        changed = [value for other, value in self.values if other[: len(keys)] == keys]
        return self._merged(path, with_changes=True), changed

    def _merged(self, path: str, *, with_changes: bool) -> Any:
        keys = defaults.parted(path)
        flat = {other: data for other, data in defaults.of(self.version).items() if other[: len(keys)] == keys}
        for other, value in self.values if with_changes else ():
            if other[: len(keys)] == keys and (value.known or value.data in (None, "")):
                flat = {kept: data for kept, data in flat.items() if kept[: len(other)] != other} | {other: value.data}
        stated = {other: data for other, data in flat.items() if data is not None}
        return dig(nested(copy.deepcopy(stated)), *keys)

    def carry(self, setting: str, path: str) -> None:
        self.draft.carry(setting, self.values.get(path))

    def write(self, setting: str, data: object, *paths: str) -> None:
        """Write a setting even if the input is silent, because the chart's default is not Eyewall's."""
        self.draft.set(setting, data, *map(self.get, paths))

    def _pin_version(self, chart_version: Value) -> versions.Version:
        """The agent's image decides what runs, where it is given."""
        override, tag = self.values.get("image.override"), self.values.get("image.tag")
        self.draft.stands_in_for("cilium.version", chart_version, tag)
        for source, image in ((override, as_text(override.data)), (tag, f"image:{as_text(tag.data)}")):
            if release := versions.version_in_tag(image):
                if versions.leading_version(as_text(chart_version.data)) == release:
                    return self.draft.pin_cilium(release, source, chart_version)
                chart_version.settle(Outcome.OVERRIDDEN, f"{source.path} decides what runs")
                return self.draft.pin_cilium(release, source)
        if chart_version.known:
            return self.draft.pin_cilium(chart_version.data, chart_version)
        return self.draft.pin_cilium(None, likely=self._likely_version())

    def _likely_version(self) -> versions.Version:
        """The minor whose chart reads most of these values, since it would ignore the others."""
        paths = [keys for keys, value in self.values if value.known]
        candidates = [versions.DEFAULT_CILIUM, *(series.newest for series in versions.CILIUM_SERIES.values())]
        return max(candidates, key=lambda version: sum(keys in defaults.of(version) for keys in paths))

    def _follow_renames(self) -> None:
        """Read the values that charts before 1.16 had, where the chart of today would stop rather than ignore them."""
        tunnel = self.values.get("tunnel")
        if (mode := _TUNNELS.get(as_text(tunnel.data))) and not self.values.get("routingMode").file:
            self.values.remove(("tunnel",))
            self.values.put(("routingMode",), tunnel.standing_for(mode))
            if mode == "tunnel":
                self.values.put(("tunnelProtocol",), tunnel)
        for family in (4, 6):
            path = f"ipam.operator.clusterPoolIPv{family}PodCIDR"
            if (pool := self.values.get(path)).file and not self.values.get(f"{path}List").file:
                self.values.remove(tuple(path.split(".")))
                self.values.put(tuple(f"{path}List".split(".")), pool)

    def _fold_extra_config(self) -> None:
        """A raw key wins over the value that writes the same key, and may belong in a typed setting."""
        for keys, value in self.values.under("extraConfig").items():
            if len(keys) == 1 and keys[0] in _PATH_OF_KEY:
                self.values.remove(("extraConfig", *keys))
                self.values.put(tuple(_PATH_OF_KEY[keys[0]].split(".")), value)
