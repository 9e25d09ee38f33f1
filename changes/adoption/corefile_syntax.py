"""Splits a Corefile into its blocks and lines, as CoreDNS does."""

import dataclasses
import re
from collections.abc import Iterator

# A quote counts only at the start of a word, and a comment starts anywhere outside one.
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|#[^\n]*|[^\s#]+|\n', re.DOTALL)
_MOST_DEPTH = 8


@dataclasses.dataclass
class Entry:
    """A server block, a plugin or an option. Two are equal if CoreDNS reads them alike."""

    words: list[str]
    inner: list["Entry"] = dataclasses.field(default_factory=list)
    text: str = dataclasses.field(default="", compare=False)
    """Of a server block, as it is written."""

    @property
    def name(self) -> str:
        return self.words[0]

    @property
    def arguments(self) -> list[str]:
        return self.words[1:]

    def all_words(self) -> Iterator[str]:
        yield from self.words
        for each in self.inner:
            yield from each.all_words()

    def lines(self, *, is_block: bool = False) -> list[str]:
        head = " ".join(map(_quoted, self.words))
        if not (self.inner or is_block):
            return [head]
        return [f"{head} {{", *(f"    {line}" for each in self.inner for line in each.lines()), "}"]


def _quoted(word: str) -> str:
    return word if re.fullmatch(r'[^\s#"]+', word) else '"{}"'.format(word.replace('"', r"\""))


def parse(text: str) -> list[Entry]:
    """Raises ValueError, with a reason that quotes nothing."""
    text = text.removeprefix("\ufeff").replace("\r", "")
    top = Entry([""])
    opened, line, start = [top], list[str](), 0
    for found in _TOKEN.finditer(text):
        token, siblings = found[0], opened[-1].inner
        if token == "\n":
            # A server block's zones go on after a comma.
            line = line if len(opened) == 1 and line and line[-1].endswith(",") else []
        elif token == "{":
            if not line or len(opened) > _MOST_DEPTH:
                raise ValueError("a brace opens nothing")
            opened.append(siblings[-1])
            line = []
        elif token == "}":
            if len(opened) == 1:
                raise ValueError("a brace closes nothing")
            closed, line = opened.pop(), []
            closed.text = text[start : found.end()] if len(opened) == 1 else ""
        elif not token.startswith("#"):
            if not line:
                siblings.append(Entry(line))
                start = found.start() if len(opened) == 1 else start
            line.append(_unquoted(token))
    if len(opened) > 1:
        raise ValueError("a brace is not closed")
    return top.inner


def _unquoted(token: str) -> str:
    if not token.startswith('"'):
        return token
    if len(token) == 1 or not token.endswith('"'):
        raise ValueError("a quote is not closed")
    return token[1:-1].replace(r"\"", '"')
