"""Whether the checks and `eyewall diff` grow about linearly with the pools, pod ranges and stub zones."""

import contextlib
import functools
import io
import ipaddress
import json
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.core import medians, ratio
from benchmarks.support.figures import Figure, report
from eyewall.cli.main import main
from sandbox import SandboxError

FEW, MANY = 1000, 5000
ROUNDS = 3
# Linear growth gives 5, and comparing every pair gives 25.
AT_MOST = 7


def settings(count: int, *, shift: int = 0, overlapping: bool = False) -> dict[str, Any]:
    """`count` of each. `shift` changes every tenth pool and zone."""
    pools, pods = ipaddress.ip_address("172.16.0.0"), ipaddress.ip_address("10.64.0.0")
    step = 0 if overlapping else 1

    def moved(number: int) -> int:
        return shift if number % 10 == 0 else 0

    return {
        "apiserver": {"host": "api.example.com"},
        "podCidr": [f"{pods + 256 * number * step}/24" for number in range(count)],
        "coredns": {"stubZones": {f"z{number}.example": f"192.0.2.{1 + moved(number)}" for number in range(count)}},
        "cilium": {
            "bgpControlPlane": True,
            "ipPools": {
                f"p{number}": {"blocks": f"{pools + 16 * number * step}/{29 - moved(number)}"}
                for number in range(count)
            },
        },
    }


def command(expected: int, *words: str | Path) -> None:
    """In this process, so that start-up does not hide the growth."""
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as problems:
        status = main(list(map(str, words)))
    if status != expected:
        raise SandboxError(f"`eyewall {words[0]}` ended with {status}: {problems.getvalue()[:500]}")


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="eyewall-bench-") as folder:

        def file(name: str, count: int, **options: Any) -> Path:
            path = Path(folder, f"{name}-{count}.json")
            path.write_text(json.dumps(settings(count, **options)))
            return path

        cases: dict[str, Callable[[int], Sequence[Any]]] = {
            "validate": lambda count: (0, "validate", file("good", count)),
            "validate, all overlapping": lambda count: (1, "validate", file("bad", count, overlapping=True)),
            "diff, a tenth changed": lambda count: (0, "diff", file("old", count), file("new", count, shift=1)),
        }
        for title, words in cases.items():
            taken = medians({str(count): functools.partial(command, *words(count)) for count in (FEW, MANY)}, ROUNDS)
            yield ratio(f"{title}: {MANY} of each / {FEW}", taken[str(MANY)], taken[str(FEW)], AT_MOST)


if __name__ == "__main__":
    sys.exit(report(figures()))
