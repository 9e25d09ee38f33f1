"""Local clusters and the programs that run them, for the demo, the tests and the benchmarks. Not shipped."""

from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent


class SandboxError(Exception):
    """A program could not be fetched, did not start, or did not get where it should."""
