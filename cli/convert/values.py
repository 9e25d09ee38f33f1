"""The input's values, each with what became of it, so that none is dropped in silence."""

import difflib
import enum
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from eyewall.changes.adoption import secret_text

KeyPath = tuple[str, ...]
NO_SETTING = "Eyewall has no setting for it"


class Outcome(enum.Enum):
    """What became of a value. The report lists them in this order, the gravest last."""

    CARRIED = "carried over"
    # It equals the source program's default, or its feature is off. The report only counts these.
    FOLDED = "no effect"
    UNRELATED = "not a network setting"
    BUILT_IN = "nothing to set"
    OVERRIDDEN = "overridden"
    IGNORED = "ignored"
    SECRET = "secret"
    EXTERNAL = "left external"
    # Objects that Eyewall neither makes nor removes, so that a takeover loses nothing.
    KEPT = "left in place"
    CHANGES = "changes"
    # Lost, but known to carry no traffic, enforce no policy and place no pod. Any other loss is `UNSUPPORTED`.
    DROPPED = "dropped"
    UNSUPPORTED = "unsupported"
    UNRESOLVED = "unresolved expression"
    REFUSED = "refused"


# With these, something is lost that may carry traffic, enforce policy or place pods.
_GRAVE = (Outcome.UNSUPPORTED, Outcome.UNRESOLVED, Outcome.REFUSED)


@dataclass(frozen=True)
class Expression:
    """Stands for text that another program would evaluate. A bare reference keeps the name that it refers to."""

    reference: str | None = None
    # Never printed, since it can hold a secret.
    text: str = field(default="", repr=False, compare=False)


@dataclass(frozen=True)
class Secret:
    """Stands for an encrypted value or a key. It keeps only a hash, so nothing can be copied or printed."""

    digest: bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, text: str) -> "Secret":
        return cls(hashlib.sha256(text.encode(errors="surrogatepass")).digest())


# Jinja and Go templates, Flux and shell substitution, argocd-vault-plugin, vals.
_EXPRESSION = re.compile(r"\{\{|\{%|\$\{[A-Za-z_]|\$\(|^\$[A-Za-z_]\w*$|^<path:|^ref\+\w+://")
_JINJA_REFERENCE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_TRUE_WORDS = {"true", "yes", "on"}
_FALSE_WORDS = {"false", "no", "off"}


def _classify(data: object) -> object:
    """Return the data, or the stand-in for a secret or an expression anywhere inside it."""
    if isinstance(data, str):
        if secret_text.holds_one(data):
            return Secret()
        if _EXPRESSION.search(data):
            reference = _JINJA_REFERENCE.fullmatch(data.strip())
            return Expression(reference[1] if reference else None, data)
    elif isinstance(data, list | dict):
        for member in map(_classify, data.values() if isinstance(data, dict) else data):
            if isinstance(member, Secret | Expression):
                return type(member)()
    return data


def is_expression(data: object) -> bool:
    return isinstance(_classify(data), Expression)


def as_text(data: object) -> str:
    """Spell a value as Cilium's ConfigMap holds it."""
    if isinstance(data, list):
        return " ".join(map(as_text, data))
    return str(data).lower() if isinstance(data, bool) else str(data)


@dataclass(eq=False)
class Value:
    """One leaf of the input. A default of the source program is a value with no file."""

    data: object
    file: str = ""
    path: str = ""
    outcome: Outcome | None = None
    reason: str = ""
    origin: "Value | None" = None
    # For a default: the value that the input gives in its place, but which cannot be read.
    hides: "Value | None" = None
    # Its loss fails the command, and is marked in the stack file.
    is_grave: bool = False

    @property
    def doubtful(self) -> bool:
        return self.hides is not None

    @property
    def is_hidden(self) -> bool:
        return isinstance(self.data, Secret | Expression)

    def standing_for(self, data: object) -> "Value":
        """Return this value in another form. What becomes of that form becomes of this one."""
        return Value(data, self.file, self.path, origin=self)

    def settle(self, outcome: Outcome, reason: str = "", *, is_grave: bool | None = None) -> None:
        """Record what became of the value. The first word stands."""
        if self.outcome is None:
            self.outcome, self.reason = outcome, reason
            self.is_grave = outcome in _GRAVE if is_grave is None else is_grave
        if self.origin:
            self.origin.settle(outcome, reason, is_grave=is_grave)

    def refuse(self, reason: str) -> None:
        self.outcome, self.reason, self.is_grave = Outcome.REFUSED, reason, True
        if self.origin:
            self.origin.refuse(reason)

    def settle_hidden(self, *, is_grave: bool) -> None:
        """Settle a secret or an expression. Any other value stays as it is."""
        if isinstance(self.data, Secret):
            self.settle(Outcome.SECRET, "it is not copied", is_grave=is_grave)
        elif isinstance(self.data, Expression):
            reason = "nothing is evaluated; put the result in its place, or use --set"
            self.settle(Outcome.UNRESOLVED, reason, is_grave=is_grave)

    def settle_slip(self, name: str, known_names: Iterable[str], program: str) -> None:
        """Settle a variable whose name is a slip for a known one."""
        if close := difflib.get_close_matches(name.lower().replace("-", "_"), known_names, n=1, cutoff=0.9):
            self.settle(Outcome.IGNORED, f"{program} does not read it either; did you mean {close[0]}?")

    def settle_unrelated(self) -> None:
        self.settle(Outcome.SECRET if isinstance(self.data, Secret) else Outcome.UNRELATED)

    @property
    def known(self) -> bool:
        """Whether the input states something that can be read."""
        return self.data not in (None, "", {}) and not self.is_hidden

    def flag(self, default: bool = False) -> bool:
        word = as_text(self.data).lower()
        if self.known and word not in _TRUE_WORDS | _FALSE_WORDS:
            self.refuse("write true or false")
            return default
        return word in _TRUE_WORDS if self.known else default

    def words(self) -> list[str]:
        """Read a list, which people also write as one string with spaces or commas."""
        return as_text(self.data).replace(",", " ").split() if self.known else []


class Values:
    """A tree of values, flattened, in which a later value replaces an earlier one as in Helm."""

    def __init__(self) -> None:
        self._leaves: dict[KeyPath, Value] = {}
        self._branches: set[KeyPath] = set()

    def __iter__(self) -> Iterator[tuple[KeyPath, Value]]:
        return iter(list(self._leaves.items()))

    def get(self, path: str, default: object = None) -> Value:
        """Return the value at a dotted path, or else the source program's default."""
        value = self._leaves.get(tuple(path.split(".")))
        if value is not None and value.known:
            return value
        return Value(default, hides=value if self.is_unreadable(path) else None)

    def stated(self, path: str) -> Value | None:
        """Return the value at a dotted path even if it is empty or cannot be read."""
        return self._leaves.get(tuple(path.split(".")))

    def is_unreadable(self, path: str) -> bool:
        """Whether the input gives a value here, so that the default does not hold, but hides it."""
        value = self.stated(path)
        return value is not None and value.is_hidden

    def under(self, path: str) -> dict[KeyPath, Value]:
        """Return the readable values below a dotted path, by the rest of their paths."""
        prefix = tuple(path.split("."))
        if prefix not in self._branches:
            return {}
        size = len(prefix)
        return {keys[size:]: value for keys, value in self._leaves.items() if keys[:size] == prefix and value.known}

    def put(self, keys: KeyPath, value: Value) -> None:
        if value.data == {} and keys in self._branches:
            value.settle(Outcome.FOLDED, "it is empty")
            return
        parents = [keys[:size] for size in range(1, len(keys))]
        reason = f"{value.path} in {value.file} wins"
        for parent in parents:
            if parent in self._leaves:
                self._leaves.pop(parent).settle(Outcome.OVERRIDDEN, reason)
        self.drop(keys, reason)
        self._branches.update(parents)
        self._leaves[keys] = value

    def drop(self, keys: KeyPath, reason: str) -> None:
        """Take out, as overridden, whatever is at or below a path."""
        hidden = [keys]
        if keys in self._branches:
            hidden += [other for other in self._leaves if other[: len(keys)] == keys]
            self._branches = {other for other in self._branches if other[: len(keys)] != keys}
        for other in hidden:
            if (earlier := self._leaves.pop(other, None)) is not None:
                earlier.settle(Outcome.OVERRIDDEN, reason)

    def remove(self, keys: KeyPath) -> None:
        del self._leaves[keys]

    def sort(self) -> None:
        self._leaves = {keys: self._leaves[keys] for keys in sorted(self._leaves)}

    def update(self, later: "Values") -> None:
        for keys, value in later:
            self.put(keys, value)


class Ledger:
    """Every value that was read, in the input's order."""

    def __init__(self) -> None:
        self.values: list[Value] = []

    def record(self, file: str, path: str, data: object) -> Value:
        data = _classify(data)
        if isinstance(data, str) and data and secret_text.names_one(path):
            data = Secret.of(data)
        value = Value(data, file, path)
        self.values.append(value)
        return value

    def read(self, file: str, tree: Mapping[object, object], prefix: str = "") -> Values:
        """Record each leaf of a mapping. A list is one leaf, since it is never merged."""
        values = Values()
        for keys, data in leaves(tree):
            values.put(keys, self.record(file, prefix + ".".join(keys), data))
        return values


def leaves(tree: Mapping[object, object], parent: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    for key, data in tree.items():
        keys = (*parent, as_text(key))
        if isinstance(data, dict) and data:
            yield from leaves(data, keys)
        else:
            yield keys, data
