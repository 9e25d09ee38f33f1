"""Child processes that see none of the user's settings and leave nothing running."""

import contextlib
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from sandbox import SandboxError
from sandbox.network import LOOPBACK, Network

Command = Sequence[str | Path]


def clean_environment(home: Path) -> dict[str, str]:
    """An environment with no kubeconfig, Pulumi login or proxy in it."""
    # The Go programs here are short-lived, and would spend much of their time collecting garbage.
    # The limit keeps the API server of a large benchmark from taking the whole machine's memory.
    collecting = {"GOGC": "400", "GOMEMLIMIT": "8GiB"}
    return {"HOME": str(home), "PATH": os.environ.get("PATH", os.defpath), "LANG": "C.UTF-8", **collecting}


class Process:
    """A program in a session of its own, writing to `log`. Without one, it shares our terminal."""

    def __init__(
        self,
        command: Command,
        *,
        cwd: Path,
        log: Path | None,
        env: Mapping[str, str] | None = None,
        network: Network = LOOPBACK,
    ) -> None:
        self.name = Path(command[0]).name
        self.log = log
        with log.open("ab") if log else contextlib.nullcontext() as output, network.entered():
            self._child = subprocess.Popen(
                [*_die_with_parent(), *command],
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL if log else None,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    def output(self) -> str:
        return self.log.read_text(errors="replace") if self.log else ""

    def require_running(self) -> None:
        if not self.running:
            raise SandboxError(f"{self.name} exited with status {self._child.returncode}:\n{self.output()[-3000:]}")

    def wait(self, timeout: float | None = None) -> int:
        """Return the exit status. If the wait ends early, by timeout or Ctrl-C, the program ends too."""
        try:
            return self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            self.kill()
            raise SandboxError(f"{self.name} was still running after {timeout} s:\n{self.output()[-3000:]}") from None
        except BaseException:
            self.kill()
            raise

    def kill(self) -> None:
        """End the program and all that it started, as a power cut would."""
        if not self.running:
            return
        # Pulumi gives each plugin a process group of its own, so only the session holds them all.
        os.killpg(self.pid, signal.SIGKILL)
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                if os.getsid(int(entry.name)) == self.pid:
                    os.kill(int(entry.name), signal.SIGKILL)
        self._child.wait()


def run(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    network: Network = LOOPBACK,
) -> str:
    """Run a command to its end and return its standard output."""
    with network.entered():
        done = subprocess.run(command, cwd=cwd, env=env, input=stdin, capture_output=True, text=True)
    if done.returncode:
        words = " ".join([Path(command[0]).name, *map(str, command[1:])])
        raise SandboxError(f"`{words}` exited with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def _die_with_parent() -> list[str]:
    # The kernel sends this signal when the starting *thread* ends, so only the main thread can ask for it.
    setpriv = shutil.which("setpriv")
    if setpriv and threading.current_thread() is threading.main_thread():
        return [setpriv, "--pdeathsig", "KILL"]
    return []
