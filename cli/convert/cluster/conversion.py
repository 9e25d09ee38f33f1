"""One cluster on its way to a stack file: what was found, and what became of it."""

import contextlib
import dataclasses
import functools
from collections.abc import Mapping

from eyewall.changes.adoption import secret_text
from eyewall.changes.snapshot import Snapshot, SnapshotError
from eyewall.cli.convert.draft import Draft, Entry, nested
from eyewall.cli.convert.gaps import fill_gaps
from eyewall.cli.convert.validation import validated
from eyewall.cli.convert.values import KeyPath, Ledger, Outcome, Value
from eyewall.cluster.installation import Installation
from eyewall.config import ClusterConfig, ConfigError, Problem, constants
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import errors_in

# Written even where they are the default, since a reader looks for them and a default can move.
_ALWAYS_WRITTEN = {
    tuple(setting.split("."))
    for setting in """apiserver.host apiserver.localProxy.port cilium.kubeProxyReplacement cilium.version distribution
    kubernetesVersion naming networking podCidr serviceCidr coredns.enable coredns.external kubeProxy.enable
    kubeProxy.external""".split()
}


@dataclasses.dataclass
class Conversion:
    found: Installation
    ledger: Ledger
    draft: Draft

    @functools.cached_property
    def record(self) -> Snapshot | None:
        """The settings of Eyewall's last finished rollout here."""
        text = self.found.data(constants.ROLLOUT).get(constants.ROLLOUT_KEY)
        try:
            return Snapshot.from_json(text) if text else None
        except SnapshotError as failure:
            self.note(f"The ConfigMap {constants.ROLLOUT} {failure}, so only the objects were read.")
            return None

    def recorded(self, setting: str) -> str:
        return self.record.values.get(setting, "") if self.record else ""

    def set(self, setting: str | KeyPath, data: object, source: str, comment: str = "") -> None:
        """`source` says where the value was found. The report names it if the value is refused or overruled."""
        if secret_text.holds_one(str(data)):
            self.report(Outcome.SECRET, source, "it is not copied")
        else:
            self.draft.set(setting, data, self._value(source), comment=comment)

    def report(self, outcome: Outcome, what: str, reason: str) -> None:
        self._value(what).settle(outcome, reason)

    def note(self, text: str) -> None:
        self.draft.notes.append(text)

    def config(self) -> ClusterConfig:
        """The settings so far. What the checks refuse is taken out of the draft, and reported."""
        return validated(self.draft)[0]

    def objections(self, settings: Mapping[str, object]) -> list[Problem]:
        """The errors that these settings would add."""
        entries = {tuple(setting.split(".")): Entry(data) for setting, data in settings.items()}
        before = _errors(self.draft)
        trial = dataclasses.replace(self.draft, entries=self.draft.entries | entries)
        return [problem for problem in _errors(trial) if problem not in before]

    def drop_defaults(self) -> None:
        """Take out each setting that would have the same value without being written."""
        self.config()
        entries = fill_gaps(self.draft)
        whole = _settings(entries)
        for keys, entry in list(self.draft.entries.items()):
            if keys not in _ALWAYS_WRITTEN and not entry.question:
                rest = {other: kept for other, kept in entries.items() if other != keys}
                if _settings(rest) == whole:
                    entries = rest
                    del self.draft.entries[keys]

    def _value(self, path: str) -> Value:
        self.ledger.values.append(Value(path, "the cluster", path))
        return self.ledger.values[-1]


def _errors(draft: Draft) -> list[Problem]:
    try:
        ClusterConfig(**nested({keys: entry.data for keys, entry in fill_gaps(draft).items()}))
    except ConfigError as refusal:
        return errors_in(refusal.problems)
    return []


def _settings(entries: Mapping[KeyPath, Entry]) -> object:
    with contextlib.suppress(ValueError):
        return ClusterSettings(**nested({keys: entry.data for keys, entry in entries.items()})).model_dump()
    return None
