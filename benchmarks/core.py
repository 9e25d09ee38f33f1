"""What the model, the components and the guard add to Pulumi's own cost, and how fast the command starts."""

import contextlib
import functools
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import yaml

from benchmarks.support.figures import Figure, report
from eyewall.cli.files import load_config
from eyewall.components.rendering import render
from sandbox import REPOSITORY, SandboxError
from sandbox.control_plane import CONTEXT, ControlPlane
from sandbox.crds import register_cilium_crds
from sandbox.processes import clean_environment, run
from sandbox.simulated_nodes import SimulatedNodes
from sandbox.stack import Result, Stack

EXAMPLE = REPOSITORY / "examples" / "minimal.yaml"
PROGRAMS = Path(__file__).parent / "support"
EYEWALL = Path(sys.executable).with_name("eyewall")
PULUMI_ROUNDS = 11
COMMAND_ROUNDS = 21

# Takes the place of the interpreter, and notes how large the Pulumi program became.
PEAK_RECORDER = """
import pathlib, resource, subprocess, sys
status = subprocess.call([sys.executable, *sys.argv[2:]])
if any(argument.endswith("pulumi-language-python-exec") for argument in sys.argv):
    pathlib.Path(sys.argv[1]).write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(status)
"""


def medians(actions: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Wall seconds of each action. They take turns, so that a change in load meets them all; a first round warms up."""
    seconds: dict[str, list[float]] = {name: [] for name in actions}
    for _ in range(rounds + 1):
        for name, action in actions.items():
            started = time.perf_counter()
            action()
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(taken[1:]) for name, taken in seconds.items()}


def ratio(name: str, seconds: float, baseline: float, at_most: float) -> Figure:
    return Figure(name, seconds / baseline, "times", at_most, detail=f"{seconds:.2f} s against {baseline:.2f} s")


def command_figures(folder: Path) -> Iterator[Figure]:
    env = clean_environment(folder)
    commands: dict[str, list[str | Path]] = {
        "validate": [EYEWALL, "validate", EXAMPLE],
        "pydantic": [sys.executable, "-c", "from pydantic import BaseModel"],
    }
    taken = medians({name: functools.partial(run, words, env=env) for name, words in commands.items()}, COMMAND_ROUNDS)
    yield ratio("eyewall validate / importing BaseModel", taken["validate"], taken["pydantic"], at_most=2.5)

    traced = [sys.executable, "-v", str(EYEWALL), "render", str(EXAMPLE)]
    lines = subprocess.run(traced, env=env, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = [line.split("'")[1] for line in lines if line.startswith("import '")]
    if "eyewall.components.rendering" not in loaded:
        raise SandboxError("Python's import trace does not show the command, so it says nothing about start-up.")
    # The example leaves the control plane assets off. Their package itself holds only their line in the plan.
    needless = [name for name in loaded if name.startswith(("cryptography", "eyewall.components.bootstrap."))]
    yield Figure("bootstrap code loaded while it is off", len(needless), "modules", 0, detail=f"of {len(loaded)}")

    sdk = [name for name in loaded if name.startswith("pulumi_kubernetes.")]
    imports = f"import eyewall.config.cluster_config, {', '.join(sdk)}"
    commands = {"render": [EYEWALL, "render", EXAMPLE], "imports": [sys.executable, "-c", imports]}
    taken = medians({name: functools.partial(run, words, env=env) for name, words in commands.items()}, COMMAND_ROUNDS)
    yield ratio("eyewall render / importing the model and the SDK", taken["render"], taken["imports"], at_most=1.25)


def pulumi_figures(folder: Path, cleanup: contextlib.ExitStack) -> Iterator[Figure]:
    settings = yaml.safe_load(EXAMPLE.read_text())["config"] | {"kubernetes:context": CONTEXT}
    (folder / "objects.json").write_text(json.dumps(render(load_config(EXAMPLE))))
    programs = {
        "minimal": (PROGRAMS / "minimal_program", {"objects": str(folder / "objects.json")}),
        "unguarded": (PROGRAMS / "unguarded_program", settings),
        "stock": (REPOSITORY, settings),
    }
    stacks, installed = {}, set()
    for name, (program, config) in programs.items():
        plane = cleanup.enter_context(ControlPlane(folder / f"{name}-plane"))
        register_cilium_crds(plane.api)
        cleanup.enter_context(SimulatedNodes(plane.api))
        # An empty GOGC gives the engine the garbage collector's usual setting.
        stacks[name] = Stack(
            folder / name, plane.kubeconfig, program=program, env={"GOGC": ""}, remembers_packages=False
        )
        stacks[name].configure(config)
        installed.add(objects_of(stacks[name].up()))
    if len(installed) > 1:
        raise SandboxError(f"The programs must register the same objects, and differ: {installed}")

    operations: dict[str, Callable[[Stack], Result]] = {
        "preview": lambda stack: stack.preview("--expect-no-changes"),
        "no-change up": lambda stack: stack.up("--expect-no-changes", preview=True),
    }
    for title, operation in operations.items():
        taken = medians({name: functools.partial(operation, stack) for name, stack in stacks.items()}, PULUMI_ROUNDS)
        yield ratio(f"{title}, model and components / minimal", taken["unguarded"], taken["minimal"], at_most=1.3)
        yield ratio(
            f"{title}, with guard and preflight / minimal",
            taken["stock"],
            taken["minimal"],
            at_most=1.35 if title == "preview" else 1.5,
        )

    peak, least = (peak_mebibytes(stacks[name]) for name in ("stock", "minimal"))
    detail = f"minimal: {least:.0f} MiB; {len(installed.pop())} objects"
    yield Figure("peak memory of the program", peak, "MiB", at_most=200, detail=detail)


def objects_of(result: Result) -> frozenset[tuple[str, str]]:
    created = (step for step in result.steps if step.op == "create" and step.type.startswith("kubernetes:"))
    return frozenset((step.type, step.inputs["metadata"]["name"]) for step in created)


def peak_mebibytes(stack: Stack) -> float:
    recorder, peak = stack.directory / "python", stack.directory / "peak"
    recorder.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-c", PEAK_RECORDER, str(peak)])} "$@"\n')
    recorder.chmod(0o755)
    stack.python = recorder
    stack.up("--expect-no-changes")
    return int(peak.read_text()) / 1024


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="eyewall-bench-") as folder, contextlib.ExitStack() as cleanup:
        yield from command_figures(Path(folder))
        yield from pulumi_figures(Path(folder), cleanup)


if __name__ == "__main__":
    sys.exit(report(figures()))
