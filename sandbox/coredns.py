"""The default release of CoreDNS, built from source, since conda-forge's is too old for several of our options."""

from pathlib import Path

from sandbox import REPOSITORY, go

# Its libraries are at the versions of the newest Cilium's module, so that Go's cache already holds most of them.
MODULE = REPOSITORY / "sandbox" / "modules" / "coredns"


def built() -> Path:
    return go.build(MODULE, "-ldflags=-s -w", ".") / "coredns"


if __name__ == "__main__":
    print(built())
