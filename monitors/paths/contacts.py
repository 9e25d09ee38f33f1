"""The peers that have ever answered. A cluster may be split on purpose, so only their silence is a fault. No I/O."""

import base64
import contextlib
import hashlib

# Two families of 128 nodes. The peers of a node's own group answer all the time, so they are never forgotten.
_MOST = 256
_MARK_BYTES = 3


class Contacts:
    def __init__(self, stored: str = "") -> None:
        """`stored` is what `as_text` gave this node's previous detector."""
        self._marks: dict[bytes, None] = {}
        with contextlib.suppress(ValueError):
            packed = base64.b64decode(stored, validate=True)[-_MOST * _MARK_BYTES :]
            self._marks = {packed[at : at + _MARK_BYTES]: None for at in range(0, len(packed), _MARK_BYTES)}

    def knows(self, node: str, family: str) -> bool:
        return _mark(node, family) in self._marks

    def add(self, node: str, family: str) -> None:
        mark = _mark(node, family)
        self._marks.pop(mark, None)
        self._marks[mark] = None
        if len(self._marks) > _MOST:
            del self._marks[next(iter(self._marks))]

    def as_text(self) -> str:
        return base64.b64encode(b"".join(list(self._marks))).decode()


def _mark(node: str, family: str) -> bytes:
    return hashlib.blake2b(f"{node} {family}".encode(), digest_size=_MARK_BYTES).digest()
