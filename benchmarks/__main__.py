"""Run the benchmarks one after another, each in a process of its own."""

import argparse
import os
import pkgutil
import platform
import subprocess
import sys

import benchmarks


def main() -> int:
    known = [found.name for found in pkgutil.iter_modules(benchmarks.__path__)]
    known = [name for name in known if name not in ("__main__", "support")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)}; by default all")
    names = parser.parse_args().names or known
    if unknown := sorted(set(names) - set(known)):
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(known)}")

    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, Python {platform.python_version()}")
    failed = []
    for name in names:
        print(f"\n## {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
            failed.append(name)
    print(f"\nMissed a target or could not run: {', '.join(failed)}" if failed else "\nEvery benchmark passed.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
