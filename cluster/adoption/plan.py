"""Compares the declared objects with a running install. It only reads, and asks the API server for dry runs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from eyewall.cluster import errors, ownership, preflight
from eyewall.cluster.adoption.running import read_running
from eyewall.cluster.adoption.writes import comparable, path_to, with_latest
from eyewall.cluster.client import Client, Json
from eyewall.config.adoption import running
from eyewall.config.adoption.differences import differences
from eyewall.config.adoption.existing import Existing, reference
from eyewall.config.adoption.obstacles import obstacles
from eyewall.config.changes import neighbours, rules
from eyewall.config.changes.effective import take
from eyewall.config.changes.preflight import check_cluster
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error

# Invalid, or denied by an admission policy or webhook.
_REJECTED = (400, 422)


class Plan(NamedTuple):
    """`changes` holds the lines that describe each existing object, by its `str`, unless an obstacle prevents that."""

    existing: list[Existing]
    missing: list[Json]
    changes: dict[str, list[str]]
    problems: list[Problem]


def make_plan(client: Client, config: ClusterSettings, objects: Sequence[Json]) -> Plan:
    found = [(wanted, client.find(path_to(wanted))) for wanted in objects]
    existing = [Existing(wanted, live) for wanted, live in found if live]
    problems = list(obstacles(config, existing, ownership.is_ours))
    changes = {}
    for each in () if problems else existing:
        try:
            changes[str(each)] = _changes(client, each)
        except errors.ApiError as refusal:
            if refusal.status not in _REJECTED:
                raise
            problems.append(error("", f"The API server would reject the update of {each}: {refusal}"))
    # An obstacle says more than the guard can about the same setting, and no allowance lifts it.
    explained = {problem.setting for problem in problems} - {""}
    problems += (problem for problem in _judge(client, config, objects) if problem.setting not in explained)
    return Plan(existing, [wanted for wanted, live in found if not live], changes, problems)


def _judge(client: Client, config: ClusterSettings, objects: Iterable[Json]) -> list[Problem]:
    """The guard and preflight, as in `pulumi up`, with the running configuration for the old settings."""
    facts = preflight.gather(client, config, list(map(reference, objects)))
    live = read_running(client, config)
    other_cnis = neighbours.other_cnis(config, facts)
    old = running.snapshot_of(live, config, facts.finished)
    return [
        *rules.judge(old, take(config), config.allow_changes, also=other_cnis),
        *running.unverified(live, config),
        *neighbours.check_addons(config, facts),
        *check_cluster(config, facts),
    ]


def _changes(client: Client, existing: Existing) -> list[str]:
    if existing.kind == "Secret":
        return ["~ data: replaced by the stack's own, and not shown"]

    def try_replacing(live: Json) -> Json:
        """The server fills in its defaults, so that only real differences remain."""
        metadata = existing.wanted["metadata"] | {"resourceVersion": live["metadata"]["resourceVersion"]}
        body = existing.wanted | {"metadata": metadata}
        return client.request("PUT", path_to(body), body, query={"dryRun": "All"})

    updated = with_latest(client, existing, try_replacing)
    return list(differences(comparable(existing, existing.live), comparable(existing, updated)))
