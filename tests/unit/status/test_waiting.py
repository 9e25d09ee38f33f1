"""`eyewall status --wait`, on a clock that only its pauses move."""

import json
import types

import pytest

from eyewall.cluster import errors
from eyewall.cluster.status import waiting
from tests.unit.status.support import Server, healthy, node

SICK = {"nodes": [node("a"), node("b", ready="False")]}
AWAY = {"version": errors.UnreachableError("cannot reach the server.")}


@pytest.fixture
def wait(status, monkeypatch):
    def run(seconds, *states):
        """Each pause leads to the next state, and the last one stays."""
        server, pauses = Server(states[0]), []

        def sleep(pause):
            pauses.append(pause)
            server.objects = healthy() | states[min(len(pauses), len(states) - 1)]

        monkeypatch.setattr(waiting, "time", types.SimpleNamespace(monotonic=lambda: sum(pauses), sleep=sleep))
        return *status(server, "--json", "--wait", str(seconds)), pauses

    return run


def test_it_ends_as_soon_as_the_cluster_is_healthy_and_prints_one_result(wait):
    assert wait(60, {})[::2] == (0, [])
    code, printed, pauses = wait(60, SICK, *[AWAY] * 10, {"nodes": 403}, {})
    assert (code, json.loads(printed)["healthy"], pauses) == (0, True, [2] * 12)


def test_it_looks_once_more_at_the_deadline_and_prints_that_status(wait):
    code, printed, pauses = wait(5, SICK)
    assert (code, json.loads(printed)["nodes"][1]["ready"], pauses) == (1, False, [2, 2, 1])


def test_a_server_that_stays_away_leaves_the_last_status_or_the_error(wait):
    code, printed, _ = wait(6, SICK, AWAY)
    problem = "This status is 6 s old, since the last look failed: cannot reach the server."
    assert (code, json.loads(printed)["problems"]) == (1, [problem])
    assert wait(6, AWAY) == (1, "error: cannot reach the server.\n", [2, 2, 2])


def test_a_lack_of_rights_is_not_waited_out(wait):
    code, printed, pauses = wait(600, {"nodes": 403})
    assert (code, sum(pauses)) == (1, 8) and "/nodes" in printed


def test_a_large_cluster_is_asked_less_often(wait):
    assert wait(60, {"nodes": [node(f"n{number}") for number in range(1000)]}, {})[2] == [4]


def test_an_interrupt_prints_nothing(status, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(waiting.time, "sleep", interrupt)
    assert status(SICK, "--wait", "60") == (130, "")


@pytest.mark.parametrize("seconds", ["-1", "nan", "inf", "5m", ""])
def test_a_bad_number_is_a_wrong_call(status, capsys, seconds):
    with pytest.raises(SystemExit) as ended:
        status({}, f"--wait={seconds}")
    assert ended.value.code == 2 and "is not a number of seconds" in capsys.readouterr().err
