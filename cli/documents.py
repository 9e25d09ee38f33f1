"""Reads YAML and JSON as people save it, as Pulumi would read it, and within limits."""

import re
import sys
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from eyewall.config.problems import ConfigError, error, show

MOST_BYTES = 1 << 20
MOST_VALUES = 50_000
MOST_DEPTH = 64
_MERGE = "tag:yaml.org,2002:merge"
# What usually lies behind a syntax error.
_HINTS = {
    r"^ *\t": "Indent with spaces, not tabs.",
    r"^```": "Remove the Markdown fence.",
    r"^ *(//|/\*)": "Comments start with #.",
}


class UnreadableError(ConfigError):
    """The file is not there to be read: a wrong call, rather than wrong settings."""


def refusal(name: str, message: str) -> ConfigError:
    return ConfigError([error(name, message)])


def read_bytes(path: str | Path) -> bytes:
    """Read a file, or standard input for `-`."""
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(MOST_BYTES + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(MOST_BYTES + 1)
    except OSError as failure:
        raise UnreadableError([error(str(path), f"cannot be read: {failure.strerror}.")]) from None
    if len(data) > MOST_BYTES:
        raise refusal(str(path), "is larger than 1 MiB, which no settings file needs. Check that it is the right file.")
    return data


class Loader(yaml.SafeLoader):
    """YAML 1.2, as in Pulumi: `off`, `no`, `1:30` and dates are text. Duplicate keys and alias bombs are refused."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def __init__(self, stream: bytes | str) -> None:
        super().__init__(stream)
        self._sizes: dict[int, int] = {}
        self._values = 0
        self._depth = 0

    def scan_to_next_token(self) -> None:
        """JSON may be indented with tabs. YAML 1.2 allows them between brackets, and PyYAML does not."""
        super().scan_to_next_token()
        while self.peek() == "\t" and (self.flow_level or not self.prefix(80).split("\n")[0].strip("\t\r\0 ")):
            self.forward()
            super().scan_to_next_token()

    def scan_plain(self) -> yaml.ScalarToken:
        token: yaml.ScalarToken = super().scan_plain()
        if re.match(r"(-|[-\w:.]+:)?\xa0", token.value):
            problem = "has a non-breaking space, which YAML takes for a letter. Type a plain one"
            raise yaml.MarkedYAMLError(problem=f"line {token.start_mark.line + 1} {problem}")
        return token

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        mark, before = self.peek_event().start_mark, self._values  # type: ignore[no-untyped-call]
        is_alias = self.check_event(yaml.AliasEvent)
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"values are nested more than {MOST_DEPTH} deep", problem_mark=mark)
        node = super().compose_node(parent, index)
        self._depth -= 1
        # An alias counts as every value that it expands to. One inside its own anchor would expand for ever.
        self._values += self._sizes.get(id(node), MOST_VALUES) if is_alias else 1
        if self._values > MOST_VALUES:
            problem = f"there are more than {MOST_VALUES} values once aliases are expanded"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
        if not is_alias:
            self._sizes[id(node)] = self._values - before
            if isinstance(node, yaml.MappingNode):
                _refuse_duplicates(node)
        return node

    def construct_number(self, node: yaml.ScalarNode) -> int:
        if re.fullmatch(r"[-+]?0[0-9]+", node.value):
            problem = f"{node.value} starts with a zero, so Pulumi would read it as octal; drop the zero or use quotes"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
        return int(node.value.replace("_", ""), 0)


def _refuse_duplicates(mapping: yaml.MappingNode) -> None:
    lines: dict[Hashable, int] = {}
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode) and key.tag != _MERGE:
            if key.value in lines:
                problem = f"duplicate key {show(key.value)}, first on line {lines[key.value]}; keep one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            lines[key.value] = key.start_mark.line + 1


for _kind, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?([0-9][0-9_]{0,30}|0x[0-9a-fA-F]{1,16}|0o[0-7]{1,22})",
    "float": r"[-+]?(\.[0-9]+|[0-9]+\.[0-9]*|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_kind}", re.compile(rf"(?:{_pattern})\Z"), None)
Loader.add_constructor("tag:yaml.org,2002:int", Loader.construct_number)


def parse_documents(content: bytes | str, name: str, loader: type[Loader] = Loader) -> list[Any]:
    """Return the documents that are not empty. An error gives the line, but not its text, which may hold a secret."""
    try:
        return [document for document in yaml.load_all(content, loader) if document is not None]
    except yaml.MarkedYAMLError as failure:
        mark = failure.problem_mark
        where, text = (f"line {mark.line + 1}: ", mark.buffer or "") if mark else ("", "")
        hint = next((f" {fix}" for sign, fix in _HINTS.items() if re.search(sign, text, re.MULTILINE)), "")
        raise refusal(name, f"{where}{failure.problem}.{hint}") from None
    except yaml.reader.ReaderError as failure:
        line = len(content[: failure.position + 1].splitlines())
        # The library names an encoding where it could not decode, and says `unicode` for a forbidden character.
        if failure.encoding == "unicode" and failure.character:
            raise refusal(
                name,
                f"character {failure.position + 1} is the control character U+{failure.character:04X}. Remove it.",
            ) from None
        raise refusal(name, f"line {line} is not UTF-8 text. Save the file as UTF-8.") from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise refusal(name, "has a value that does not fit its !!tag. Remove the tag.") from None


def parse_yaml(content: bytes | str, name: str) -> Any:
    """Return the file's one document, or None for an empty file."""
    documents = parse_documents(content, name)
    if len(documents) > 1:
        raise refusal(name, f"holds {len(documents)} YAML documents, and only the first would count. Keep one.")
    return documents[0] if documents else None
