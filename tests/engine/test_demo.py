"""`make demo`, with its provider download served from loopback."""

import contextlib
import functools
import http.server
import importlib.metadata
import os
import platform
import signal
import sys
import tarfile
import threading
from pathlib import Path

import pytest

from sandbox import REPOSITORY, provider, toolchain
from sandbox.cache import cache_dir
from sandbox.processes import Process
from sandbox.waiting import wait_for

SDK_VERSION = importlib.metadata.version("pulumi-kubernetes")
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
RELEASE = f"pulumi-resource-kubernetes-v{SDK_VERSION}-linux-{ARCHITECTURE}.tar.gz"


class Mirror(http.server.SimpleHTTPRequestHandler):
    def log_request(self, code="-", size="-"):
        self.server.answers.append((self.path, int(code)))


@pytest.fixture
def mirror(tmp_path):
    (tmp_path / "mirror").mkdir()
    handler = functools.partial(Mirror, directory=tmp_path / "mirror")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.answers = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def scratch(tmp_path):
    """The demo's temporary folder."""
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


@pytest.fixture
def start_demo(tmp_path, scratch, mirror):
    """Start the demo as a user who has the toolchain but no provider release, and settings that would break it."""
    provider.built()
    for name in ("kube-apiserver", "kubectl", "etcd", "pulumi"):
        toolchain.program(name)
    cache = tmp_path / "cache"
    cache.mkdir()
    for entry in cache_dir().iterdir():
        if not entry.name.startswith("provider-release"):
            (cache / entry.name).symlink_to(entry)
    home = tmp_path / "home"
    for broken in (home / ".kube" / "config", home / ".pulumi" / "credentials.json"):
        broken.parent.mkdir(parents=True)
        broken.write_text("{ the user's own")
    user = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "TMPDIR": str(scratch),
        "KUBECONFIG": str(home / ".kube" / "config"),
        "PULUMI_CONFIG_PASSPHRASE_FILE": str(home / "absent"),
        "EYEWALL_CACHE": str(cache),
        "EYEWALL_PLUGIN_SERVER": f"http://127.0.0.1:{mirror.server_port}",
    }
    with contextlib.ExitStack() as cleanup:

        def start(**env):
            demo = Process([sys.executable, "-m", "sandbox.demo"], cwd=REPOSITORY, log=tmp_path / "log", env=user | env)
            cleanup.callback(demo.kill)
            return demo

        yield start


def wait_for_output(demo, text):
    wait_for(text, lambda: text in demo.output() or demo.require_running(), timeout=600)


def processes_in(folder):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if str((entry / "cwd").readlink()).startswith(str(folder)):
                found.append((entry / "comm").read_text().strip())
    return found


def assert_nothing_is_left(scratch):
    wait_for("the demo's processes to end", lambda: not processes_in(scratch), timeout=30)
    assert list(scratch.iterdir()) == []


def test_downloads_the_provider_installs_the_network_undoes_a_bad_update_and_cleans_up(
    start_demo, mirror, scratch, tmp_path
):
    with tarfile.open(tmp_path / "mirror" / RELEASE, "w:gz", compresslevel=0) as release:
        (executable,) = provider.built().glob("*/pulumi-resource-kubernetes")
        release.add(executable, executable.name)

    demo = start_demo()

    assert demo.wait(timeout=900) == 0, demo.output()
    output = demo.output()
    assert mirror.answers == [(f"/{RELEASE}", 200)]
    assert "built from source" not in output
    assert "The nodes are simulated" in output
    before, _, after = output.partition("==> What was installed")
    assert "Previewing update" in before and "Outputs:" in before
    assert "NotReady" in before and "NotReady" not in after
    for installed in ("daemonset.apps/cilium ", "daemonset.apps/kube-proxy ", "deployment.apps/coredns "):
        assert installed in after
    update, _, undone = after.partition("==> A bad update (simulated)")[2].partition("==> After the undo (simulated)")
    assert "wave 1 of 2 (node1) FAILED" in update and "undone on node1, and traffic is back" in update
    assert "drops-the-tunnel" not in undone and undone.count("quay.io/cilium/cilium:") == 2
    assert_nothing_is_left(scratch)


def test_falls_back_to_the_build_and_cleans_up_after_ctrl_c_during_up(start_demo, mirror, scratch):
    demo = start_demo()
    wait_for_output(demo, "creating")
    assert {"etcd", "kube-apiserver", "pulumi"} <= set(processes_in(scratch))

    os.killpg(demo.pid, signal.SIGINT)

    assert demo.wait(timeout=120) == 130
    assert set(mirror.answers) == {(f"/{RELEASE}", 404)}
    assert "built from source" in demo.output()
    assert "Traceback" not in demo.output()
    assert_nothing_is_left(scratch)


def test_one_setting_skips_the_download_and_sigterm_cleans_up_a_starting_cluster(start_demo, mirror, scratch):
    demo = start_demo(EYEWALL_PROVIDER="build")
    wait_for("the API server to start", lambda: "kube-apiserver" in processes_in(scratch) or demo.require_running())

    os.kill(demo.pid, signal.SIGTERM)

    assert demo.wait(timeout=120) == 130
    assert mirror.answers == []
    assert_nothing_is_left(scratch)


def test_a_mistyped_provider_setting_is_refused(start_demo):
    demo = start_demo(EYEWALL_PROVIDER="biuld")

    assert demo.wait(timeout=120) == 1
    assert "EYEWALL_PROVIDER is 'biuld'" in demo.output()
    assert "Traceback" not in demo.output()
