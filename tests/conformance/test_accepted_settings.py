"""What Eyewall accepts, the real agent and operator start on, and they then do what was asked."""

import dataclasses
import functools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from eyewall.config import ClusterConfig
from tests.conformance import cases, chains, read_back, routes
from tests.conformance.installation import TRIES_EVERYTHING, VERSIONS, complaints, forbidden_requests, invalid_resources
from tests.conformance.rig import ONLY_CILIUM, Outcome, on_every_version

_SETTLING_SECONDS = 60
_generating = threading.Lock()
# Eyewall refuses these pairs whatever else is set. Every other pair is in some case.
_NEVER_TOGETHER = [
    {"cilium.autoDirectNodeRoutes": True, "cilium.routingMode": "tunnel"},
    {"cilium.kubeProxyReplacement": "hybrid", "cilium.l2Announcements.enable": True},
    {"cilium.kubeProxyReplacement": "off", "cilium.l2Announcements.enable": True},
]


@dataclasses.dataclass
class Result:
    case: dict
    outcome: Outcome
    faults: dict


def _faults(rig, case, feature, earlier_refusals):
    deadline = time.monotonic() + _SETTLING_SECONDS
    # Ready comes a moment before some listeners, devices and statuses do.
    while True:
        found = read_back.differences(rig, case) | chains.differences(rig, case, feature) | invalid_resources(rig.api)
        if not found or time.monotonic() > deadline:
            break
        time.sleep(2)
    found["complaints"] = complaints(rig.log("agent") + rig.log("operator"))
    found["forbidden"] = set(forbidden_requests(rig.cluster)[earlier_refusals:])
    return {topic: fault for topic, fault in found.items() if fault}


@functools.cache
def _generated(*versions):
    generated, refused = cases.generate({"apiserver": {"host": "192.0.2.1", "port": 6443}, **ONLY_CILIUM}, versions)
    if versions[0].startswith("1.17."):  # it has no tunnel over IPv6, and no list of API servers
        refused.remove({"cilium.routingMode": "tunnel", "ranges": "ipv6"})
        refused = [pair for pair in refused if not pair.get("cilium.apiServerUrls")]
    assert refused == _NEVER_TOGETHER
    return generated


def _cases_for(version):
    """In CI, the versions take turns at one list of cases."""
    with _generating:
        if TRIES_EVERYTHING:
            return _generated(version)
        return _generated(*VERSIONS)[VERSIONS.index(version) :: len(VERSIONS)]


def _start_every_case(rig):
    results = []
    rows = _cases_for(rig.version)
    for case, feature in zip(rows, chains.spread_over(rows, rig.base), strict=True):
        earlier_refusals = len(forbidden_requests(rig.cluster))
        outcome = rig.install(chains.settings_of(case, feature, rig.base), chains.preparation(case, feature))
        faults = _faults(rig, case, feature, earlier_refusals) if outcome.ready else {}
        results.append(Result(case | feature, outcome, faults))
    return results


def _serve_routes(rig):
    """It comes last, since its CRDs, classes and Service stay. Returns the faults."""
    settings = rig.base | {"cilium": rig.base["cilium"] | routes.ON_THE_HOSTS_NETWORK}
    config, earlier_refusals = ClusterConfig(**settings), len(forbidden_requests(rig.cluster))
    routes.register_crds(rig.api, config.cilium.version)
    outcome = rig.install(settings)
    assert outcome.ready, outcome.last_words
    created = routes.create(rig.api)
    routes.check_that_they_are_served(rig.api, config)
    routes.delete(rig.api, created)
    return [*complaints(rig.log("agent") + rig.log("operator")), *forbidden_requests(rig.cluster)[earlier_refusals:]]


def _do_both(rig):
    """Each in a future of its own, so that a failure of one is reported by its own test."""
    with ThreadPoolExecutor(1) as in_turn:
        return {"cases": in_turn.submit(_start_every_case, rig), "routes": in_turn.submit(_serve_routes, rig)}


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    return on_every_version(tmp_path_factory, _do_both)


@pytest.mark.parametrize("minor", VERSIONS)
def test_every_pair_of_options_starts_and_takes_effect(started, minor, subtests):
    for number, result in enumerate(started[minor].result()["cases"].result()):
        with subtests.test(case=number):
            limit = cases.kernel_limit(result.case)
            if limit and not result.outcome.ready:
                assert limit in result.outcome.log, f"{result.case}\n{result.outcome.last_words}"
                print(f"Case {number} cannot run here ({limit}): {result.case}")
            else:
                assert result.outcome.ready, f"{result.case}\n{result.outcome.last_words}"
                assert result.faults == {}, result.case


@pytest.mark.parametrize("minor", VERSIONS)
def test_gateways_and_ingresses_are_served_on_the_hosts_network(started, minor):
    assert started[minor].result()["routes"].result() == []
