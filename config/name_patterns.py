"""Regular expressions for names, in the part of Go's syntax that is also safe as one word of a Corefile.

They are matched by pydantic's engine, which like Go's takes linear time. Python's own can take years on a short name.
"""

import re

import pydantic_core

_ESCAPE = r"\\[-.dDsSwW_*+?()|^]"
_POSIX_CLASS = r"\[:(?:alnum|alpha|digit|lower|upper|word|xdigit):\]"
_TOKEN = re.compile(
    rf"""(?P<atom>[-A-Za-z0-9_.]|{_ESCAPE}|\[\^?(?:[A-Za-z0-9_.*]|-(?!-)|{_ESCAPE}|{_POSIX_CLASS})+\])
    |(?P<mark>[$^|]|\\[AbBz]|\(\?i\))
    |(?P<open>\((?:\?i?:|\?P<[A-Za-z][A-Za-z0-9_]*>)?)
    |(?P<close>\))
    |(?P<repeat>(?:[*+?]|\{{(?P<counts>(?:0|[1-9][0-9]{{0,3}})(?:,(?:0|[1-9][0-9]{{0,3}})?)?)\}})\??)""",
    re.VERBOSE,
)
# Go's limit, which counts a repeat inside another as their product.
_MOST_REPEATS = 1000


def groups_in(pattern: str) -> int:
    """The number of capturing groups. Raises ValueError, with a reason, for a pattern that Go might refuse."""
    groups, position = 0, 0
    # For each open group, the most repeats inside it. `last` is that of what a repeat would apply to.
    inside, last = [1], None
    while position < len(pattern):
        token = _TOKEN.match(pattern, position)
        if token is None or (token["repeat"] and last is None) or (token["close"] and len(inside) == 1):
            raise ValueError(f"character {position + 1} is out of place")
        if token["open"]:
            groups += not token["open"].endswith(":")
            inside.append(1)
        elif token["repeat"] and last:
            inside[-1] = max(inside[-1], last * max(1, *map(int, re.findall("[0-9]+", token["counts"] or "1"))))
        last = inside.pop() if token["close"] else 1 if token["atom"] else None
        inside[-1] = max(inside[-1], last or 1)
        if inside[-1] > _MOST_REPEATS:
            raise ValueError(f"it repeats something more than {_MOST_REPEATS} times")
        position = token.end()
    _compiled(pattern)
    return groups


def matches(pattern: str, text: str) -> bool:
    """Whether a valid pattern matches anywhere in the text."""
    return _compiled(pattern).isinstance_python(text)


def _compiled(pattern: str) -> pydantic_core.SchemaValidator:
    try:
        return pydantic_core.SchemaValidator(
            pydantic_core.core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
        )
    except pydantic_core.SchemaError:
        raise ValueError("a group, range or count is wrong, or it is too large") from None
