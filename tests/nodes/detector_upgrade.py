"""Detectors of the last release without path probes run beside new ones, with default settings, and raise nothing.

Run it with `pytest tests/nodes/detector_upgrade.py`. CI does not, since it takes six minutes.
"""

import sys

from sandbox import REPOSITORY, flannel
from sandbox.api import path
from sandbox.waiting import wait_for
from tests.engine.test_upgrade import checkout_of, switch
from tests.nodes.detector.installed import NAMES, Installed

EARLIER_COMMIT = "c201d47"
# Longer than the stale threshold, so that each mix of old and new pods would have shown its faults.
SECONDS_FOR_EACH_NODE = 75


def test_old_and_new_detectors_side_by_side_raise_nothing(tmp_path, tmp_path_factory):
    earlier = checkout_of(EARLIER_COMMIT, tmp_path_factory)
    with flannel.cluster(tmp_path) as cluster, cluster.hub.inhabited():
        stack = cluster.stack(**flannel.settings(cluster))
        switch(stack, earlier, sys.executable)
        stack.up()
        installed = Installed(cluster, stack)
        installed.await_status(0)
        since = len(installed.events())
        others = cluster.api.items(path("pods"), f"app!={NAMES.name}")
        cluster.api.patch(path("daemonsets", NAMES.name), {"spec": {"minReadySeconds": SECONDS_FOR_EACH_NODE}})
        # Until then the controller would replace them all at once.
        installed.await_rollout(f"daemonset/{NAMES.name}")

        switch(stack, REPOSITORY, sys.executable)
        update, mixes, alarms = stack.start("up"), set(), {}

        def all_are_new():
            new = sum(bool(installed.heartbeat_lease(node)) for node in installed.nodes)
            mixes.add(new)
            code, printed = installed.status()
            if code or installed.verdict()["status"] != "True":
                alarms[printed] = new
            return new == len(installed.nodes) and not update.process.running

        wait_for("the upgrade", all_are_new, timeout=900, interval=1)
        update.wait(check=True)
        wait_for("every node's probes", lambda: installed.verdict()["paths"]["nodes"] == 3)
        print(installed.evidence())
        assert (mixes, alarms, installed.events()[since:]) == ({0, 1, 2, 3}, {}, [])
        assert uids(cluster.api.items(path("pods"), f"app!={NAMES.name}")) == uids(others)


def uids(pods):
    return {pod["metadata"]["uid"] for pod in pods}
