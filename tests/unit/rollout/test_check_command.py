"""What `eyewall check` prints."""

import types

from eyewall.cli.check import as_json, as_lines
from eyewall.cluster.check import Report, Result

CLIENT = types.SimpleNamespace(context="prod", server="https://api.example.com")
OK, SKIPPED = Result("ok"), Result("not-run", ["no probe ran here"])
STEPS = ("new-pod", "apiserver", "cluster-dns")


def report(**nodes):
    return Report(STEPS, {name: dict(zip(STEPS, results, strict=True)) for name, results in nodes.items()})


def test_the_table_and_its_causes():
    assert list(as_lines(CLIENT, report(a=[OK] * 3, b=[Result("failed", ["no addresses"]), SKIPPED, SKIPPED]))) == [
        "Cluster prod at https://api.example.com: NOT every step passed",
        "",
        "NODE  NEW-POD  APISERVER  CLUSTER-DNS",
        "a     ok       ok         ok",
        "b     failed   not-run    not-run",
        "",
        "b: new-pod failed: no addresses",
        "b: apiserver, cluster-dns not-run: no probe ran here",
    ]


def test_a_step_that_did_not_run_is_no_pass():
    printed = as_json(CLIENT, report(a=[OK] * 3, b=[OK, OK, SKIPPED]))
    assert [printed["passed"], *(node["passed"] for node in printed["nodes"])] == [False, True, False]
