"""Build Cilium's programs, or take on a new release."""

import argparse
import sys
import tempfile
from pathlib import Path

from eyewall.config import versions
from sandbox import SandboxError
from sandbox.cilium import key_table, programs


def _add(version: str) -> None:
    if version not in programs.buildable().values():
        with tempfile.TemporaryDirectory() as scratch:
            programs.pin(version, Path(scratch))
    table = key_table.file_of(version)
    table.write_text(key_table.generate(version))
    print(f"Wrote {table.resolve()}. Review it with `git diff`.")
    series = versions.CILIUM_SERIES.get(programs.minor_of(version))
    if series is None or str(series.newest) != version:
        print(f"Name {version} in CILIUM_SERIES (config/versions.py), then run `make generate conformance`.")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m sandbox.cilium", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    build = commands.add_parser("build", help="compile ahead of the tests")
    build.add_argument("minors", nargs="*", help="the default version and the newest, unless given")
    add = commands.add_parser("add", help="pin a release, build it, and write its table of keys")
    add.add_argument("version", type=versions.parse_version)
    args = parser.parse_args()
    try:
        if args.command == "add":
            _add(str(args.version))
        else:
            for version in programs.chosen(args.minors):
                print(programs.build(version))
    except SandboxError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
