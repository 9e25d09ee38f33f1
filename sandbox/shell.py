"""`make sandbox`: a shell in an empty folder, with a local cluster to try Eyewall on. Arguments replace the shell."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from sandbox import SandboxError, provider, toolchain
from sandbox.control_plane import ControlPlane
from sandbox.progress import announce, progress
from sandbox.simulated_nodes import SimulatedNodes
from sandbox.stack import prepare_home, pulumi_environment


def main(command: Sequence[str]) -> int:
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        with contextlib.ExitStack() as cleanup:
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="eyewall-sandbox-")))
            prepare_home(folder, provider.released_or_built())
            with progress("Starting etcd, the API server, its controllers and two simulated nodes"):
                plane = cleanup.enter_context(ControlPlane(folder / "plane"))
                cleanup.enter_context(SimulatedNodes(plane.api))
            # Without start-up files, which could point KUBECONFIG at a real cluster.
            return _run(command or ["bash", "--noprofile", "--norc"], folder, plane.kubeconfig)
    except KeyboardInterrupt:
        return 130
    except SandboxError as error:
        print(f"The sandbox could not run. {error}", file=sys.stderr)
        return 1


def _run(command: Sequence[str], folder: Path, kubeconfig: Path) -> int:
    (folder / "project").mkdir()
    (folder / "bin").mkdir()
    for program in (toolchain.program("kubectl"), Path(sys.executable).with_name("eyewall")):
        (folder / "bin" / program.name).symlink_to(program)
    env = pulumi_environment(folder, sys.executable)
    env |= {
        "PATH": os.pathsep.join([str(folder / "bin"), env["PATH"]]),
        "KUBECONFIG": str(kubeconfig),
        "PS1": "sandbox$ ",
    }
    announce(
        "The nodes are simulated, and carry no traffic. docs/tutorial.md goes on from here; `exit` deletes it all."
    )
    # Ctrl-C is for whatever runs in the shell. A handler, unlike ignoring the signal, is not inherited.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command, cwd=folder / "project", env=env)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
