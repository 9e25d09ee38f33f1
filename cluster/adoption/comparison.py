"""Compares the declared objects with a running install. It only reads, and asks the API server for dry runs."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from eyewall.changes import coverage, neighbours, route_preflight, rules
from eyewall.changes.adoption import addons, agent_settings, chart_checks, letting_go, live_settings, marks, scraping
from eyewall.changes.adoption.agent_settings import Difference
from eyewall.changes.adoption.chart_checks import Programs
from eyewall.changes.adoption.existing import Existing
from eyewall.changes.adoption.install import Install
from eyewall.changes.adoption.live_settings import Running
from eyewall.changes.adoption.obstacles import obstacles, wrong_namings
from eyewall.changes.effective import snapshot_of
from eyewall.changes.facts import Facts, Json
from eyewall.changes.outline import Inventory
from eyewall.changes.preflight import check_cluster
from eyewall.cluster import errors, fact_finding, ownership
from eyewall.cluster.adoption.chart import Chart, read_chart
from eyewall.cluster.adoption.installs import read_install
from eyewall.cluster.adoption.reads import read_running
from eyewall.cluster.adoption.tools import read_resources
from eyewall.cluster.adoption.writes import comparable, path_to, with_latest
from eyewall.cluster.client import Client
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, errors_in

# Invalid, or denied by an admission policy or webhook.
_REJECTED = (400, 422)


class Update(NamedTuple):
    """An object's declared part, now and after `pulumi up`. Both are empty for a Secret."""

    existing: Existing
    before: Json
    after: Json


class Comparison(NamedTuple):
    existing: Sequence[Existing]
    missing: Sequence[Json]
    problems: Sequence[Problem]
    updates: Sequence[Update] = ()
    """Empty if there is an obstacle."""
    settings: Sequence[Difference] | None = None
    """In what Cilium's agent and operator run with. None where they do not run, or there is an obstacle."""
    chart: Chart | None = None
    running: Running = Running()


def compare(
    client: Client,
    config: ClusterSettings,
    inventory: Inventory,
    objects: Sequence[Json],
    released_by: Collection[str] = (),
) -> Comparison:
    found = [(wanted, client.find(path_to(wanted))) for wanted in objects]
    missing = [wanted for wanted, live in found if not live]
    existing = [Existing(wanted, live) for wanted, live in found if live]
    existing = [each.with_inherited_labels() if ownership.is_ours(each.live) else each for each in existing]
    facts = fact_finding.gather(client, config, inventory)
    install = read_install(client) if config.uses_cilium else Install([])
    problems = list(chart_checks.unsupported(install))
    elsewhere = chart_checks.elsewhere(facts.daemonsets) if config.uses_cilium else ()
    if misfits := [*elsewhere, *wrong_namings(inventory, existing)]:
        return Comparison(existing, missing, [*misfits, *problems])
    chart = None
    if install.agents and config.cilium_naming == "upstream":
        chart = read_chart(client, install, install.agents, config, inventory.part_that_declares())
        problems += [*chart.problems, *chart_checks.dropped_pod_settings(install, config)]
    running = read_running(client, config)
    problems += addons.check(running, config)
    taken = [each for each in existing if not ownership.is_ours(each.live)]
    problems += scraping.check(config, taken, [each.ref for each in chart.leftovers] if chart else ())
    problems += _owners(client, inventory, existing, chart, released_by)
    updates: list[Update] = []
    settings = None
    if not errors_in(problems):
        updates, rejections = _dry_runs(client, existing)
        problems += rejections
        if programs := _programs(existing, config):
            settings = agent_settings.differences(*(each.effective(config) for each in programs))
            problems += (
                chart_checks.dropped_overrides(programs[0], settings, config) if install.is_from_the_chart else ()
            )
    # Where a setting has an obstacle, the guard's advice to allow the change would not help, so it is left out.
    explained = {problem.setting for problem in errors_in(problems)} - {""}
    problems += (problem for problem in _judge(config, inventory, facts, running) if problem.setting not in explained)
    return Comparison(existing, missing, problems, updates, settings, chart, running)


def _owners(
    client: Client,
    inventory: Inventory,
    existing: Sequence[Existing],
    chart: Chart | None,
    released_by: Collection[str],
) -> list[Problem]:
    if not existing:
        return []
    live = [*(each.live for each in existing), *(each.live for each in (chart.leftovers if chart else ()))]
    unmarked = [
        each._replace(live=marks.without(each.live, of_helm=bool(chart and chart.frees(each.live))))
        for each in existing
    ]
    resources = read_resources(client)
    return [
        *letting_go.refusals(live, resources, released_by),
        *letting_go.strangers(live, resources, released_by),
        *obstacles(inventory, unmarked, ownership.is_ours),
    ]


def _programs(existing: Sequence[Existing], config: ClusterSettings) -> tuple[Programs, Programs] | None:
    """As they run, and as they are declared."""
    names, by_name = config.names.cilium, {str(each): each for each in existing}
    agents, config_map = by_name.get(f"DaemonSet {names.daemon_set}"), by_name.get(f"ConfigMap {names.config_map}")
    operator = by_name.get(f"Deployment {names.operator}")
    if not (agents and config_map):
        return None
    return (
        Programs(agents.live, operator.live if operator else None, config_map.live),
        Programs(agents.wanted, operator.wanted if operator else None, config_map.wanted),
    )


def _judge(config: ClusterSettings, inventory: Inventory, facts: Facts, live: Running) -> list[Problem]:
    """The guard and preflight, as in `pulumi up`, with the running configuration for the old settings."""
    refusals = [
        *neighbours.other_cnis(config, facts),
        *coverage.refusals(config, facts),
        *route_preflight.refusals(config, facts),
    ]
    old = live_settings.snapshot_of(live, config, facts.finished)
    return [
        *rules.judge(old, snapshot_of(config), inventory.parts, config.allow_changes, also=refusals),
        *live_settings.unverified(live, config),
        *neighbours.check_addons(config, facts),
        *check_cluster(config, facts),
    ]


def _dry_runs(client: Client, existing: Sequence[Existing]) -> tuple[list[Update], list[Problem]]:
    updates, rejections = [], []
    for each in existing:
        try:
            updates.append(Update(each, {}, {}) if each.kind == "Secret" else _dry_run(client, each))
        except errors.ApiError as refusal:
            if refusal.status not in _REJECTED:
                raise
            rejections.append(error("", f"The API server would reject the update of {each}: {refusal}"))
    return updates, rejections


def _dry_run(client: Client, existing: Existing) -> Update:
    def try_replacing(live: Json) -> Json:
        """The server fills in its defaults, so that only real differences remain."""
        metadata = existing.wanted["metadata"] | {"resourceVersion": live["metadata"]["resourceVersion"]}
        body = existing.wanted | {"metadata": metadata}
        return client.request("PUT", path_to(body), body, query={"dryRun": "All"})

    updated = with_latest(client, existing, try_replacing)
    before = comparable(existing, marks.without(existing.live, of_helm=True))
    return Update(existing, before, comparable(existing, updated))
