"""A transformed workload's selector against the live one."""

import pytest

from eyewall.changes import selectors
from eyewall.changes.facts import ObjectRef

AGENTS = ObjectRef("apps/v1", "DaemonSet", "kube-system", "cilium")
OURS, WITH_TEAM = {"app": "a"}, {"app": "a", "team": "x"}


def selecting(labels):
    return labels and {"matchLabels": labels}


@pytest.mark.parametrize(
    ("live", "selector", "pod_labels", "expected"),
    [
        (OURS, OURS, WITH_TEAM, []),
        (None, WITH_TEAM, WITH_TEAM, []),
        (WITH_TEAM, WITH_TEAM, WITH_TEAM, []),
        (WITH_TEAM, OURS, WITH_TEAM, []),
        (WITH_TEAM, OURS, OURS, ["warning: keep the label team=x"]),
        (WITH_TEAM, OURS, OURS | {"team": "y"}, ["error: gives its pods team=y"]),
        (OURS, WITH_TEAM, WITH_TEAM, ["error: would make that app=a,team=x"]),
        (WITH_TEAM, OURS | {"team": "y"}, OURS | {"team": "y"}, ["error: would make that app=a,team=y"]),
        ({"app": "b"}, OURS, OURS, ["error: selects app=b, and this program"]),
        (None, OURS, {"team": "x"}, ["error: gives its pods no such label"]),
    ],
)
def test_verdict(live, selector, pod_labels, expected):
    selection = selectors.Selection(AGENTS, selecting(OURS), selecting(selector), pod_labels)
    problems = list(selectors.check(selection, selecting(live)))
    assert len(problems) == len(expected)
    for problem, (severity, words) in zip(problems, (each.split(": ") for each in expected), strict=True):
        assert (problem.severity, words in problem.message) == (severity, True)


def test_an_added_expression_is_a_change_too():
    narrowed = selecting(OURS) | {"matchExpressions": [{"key": "team", "operator": "Exists"}]}
    (problem,) = selectors.check(selectors.Selection(AGENTS, selecting(OURS), narrowed, WITH_TEAM), selecting(OURS))
    assert "app=a,team Exists" in problem.message
