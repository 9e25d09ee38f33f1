"""Regular expressions that a Go program reads."""

import re

# What Go reads and Python does not, with something of the same shape that Python reads.
_ONLY_IN_GO = (
    (r"\\Q.*?(\\E|$)|\\[pP](\{\^?\w+\}|[A-Z])|\\z|\\\\|\[:\^?[a-z]+:\]", "a"),
    (r"\(\?[imsU-]+\)", ""),
    (r"\(\?<(?=\w)", "(?P<"),
)


def is_valid(pattern: str) -> bool:
    for syntax, stand_in in _ONLY_IN_GO:
        pattern = re.sub(syntax, stand_in, pattern)
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return False
    # Go's expressions have neither look-around nor back-references.
    return not re.search(r"\(\?<?[=!]|\\[1-9]", pattern)
