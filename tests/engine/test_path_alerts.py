"""The alerts on paths under promtool, sample by sample: which one fires, when, in which words, and for how long."""

import re
from typing import NamedTuple

import pytest
import yaml

from eyewall.components.monitors.alerts.build import custom_objects
from eyewall.components.monitors.alerts.rules import rule_groups
from eyewall.components.monitors.dashboard import panels
from eyewall.config import ClusterConfig
from sandbox.processes import run
from sandbox.toolchain import program

CONFIG = ClusterConfig(
    apiserver={"host": "api.example.com"},
    monitors={"prometheus": {"enable": True, "agent": {"enable": True}, "alertLabels": {"peer": "of-the-user"}}},
)
STEP = 10
END = 600
# When the leader first lists a fault.
LISTED = 60
KINDS = ("CutOff", "MTU", "Pair", "NeverInTouch")
ABOUT_PATHS = "Eyewall(NodeCutOff|PodPath.*|PathProbes.*|NodeDNS.*|PodNetworkUnreachable)"
OF_THE_TARGET = {"job": "detector", "namespace": "kube-system"}


class Finding(NamedTuple):
    alert: str
    severity: str
    summary: str
    where: dict
    kind: str = ""
    size: int = 0


A, A_AND_B = {"family": "IPv4", "node": "a"}, {"family": "IPv6", "node": "a", "peer": "b"}
BROKEN, LARGE, NEVER = (f"EyewallPodPath{name}" for name in ("Broken", "LosesLargePackets", "NeverInTouch"))
FINDINGS = {
    "cut off": Finding("EyewallNodeCutOff", "critical", "a is cut off from the pod network.", A, "CutOff"),
    "one way": Finding(
        BROKEN, "critical", "IPv6 packets from a do not reach b.", A_AND_B | {"direction": "one-way"}, "Pair"
    ),
    "both ways": Finding(
        BROKEN,
        "critical",
        "IPv6 packets pass neither way between a and b.",
        A_AND_B | {"direction": "both-ways"},
        "Pair",
    ),
    "a node's MTU": Finding(LARGE, "critical", "MTU: IPv4 packets over 1300 bytes are lost on a.", A, "MTU", 1300),
    "a pair's MTU": Finding(
        LARGE, "critical", "MTU: IPv6 packets over 8950 bytes are lost between a and b.", A_AND_B, "MTU", 8950
    ),
    "a new pair": Finding(NEVER, "warning", "a has never been in touch with b over IPv6.", A_AND_B, "NeverInTouch"),
    "a new node": Finding(NEVER, "warning", "a has never been in touch with any peer over IPv4.", A, "NeverInTouch"),
    "unlisted": Finding(
        "EyewallPodPathFaultsUnlisted", "warning", "70 more path faults have no alert of their own.", {}
    ),
}
CUT_OFF = FINDINGS["cut off"]
LISTED_FINDINGS = {name: each for name, each in FINDINGS.items() if each.kind}


def text_of(labels):
    return "{" + ",".join(f'{key}="{value}"' for key, value in labels.items() if value) + "}"


def series(metric, labels, value, start=0, end=END, *, node, adds_node="", otherwise=None):
    """As scraped from the pod on `node`. `adds_node` is for a Prometheus that gives each target its node."""
    labels = {**OF_THE_TARGET, "pod": f"on-{node}", "instance": node, **labels}
    if adds_node == "over the series' own" and "node" in labels:
        labels |= {"exported_node": labels["node"], "node": node}
    elif adds_node:
        labels.setdefault("node", node)
    before, after = ("_", "stale") if otherwise is None else (otherwise, otherwise)
    values = [before if time < start else value if time <= end else after for time in range(0, END + STEP, STEP)]
    return {"series": metric + text_of(labels), "values": " ".join(map(str, values))}


def leader(findings, start=LISTED, end=END, unlisted=None, node="first", **how):
    yield series("eyewall_path_nodes", {}, 3, start, end, node=node, **how)
    for kind in KINDS:
        count = sum(each.kind == kind for each in findings) + (unlisted or {}).get(kind, 0)
        yield series("eyewall_path_faults", {"kind": kind}, count, start, end, node=node, **how)
    for each in findings:
        yield series("eyewall_path_fault", each.where | {"kind": each.kind}, 1, start, end, node=node, **how)
        if each.size:
            yield series("eyewall_path_largest_packet_bytes", each.where, each.size, start, end, node=node, **how)


def dns_fault(node, start, end=END, *, cause="PodNetwork", resolves=True, cluster="", **how):
    own = {"node": node, "cluster": cluster}
    yield series("eyewall_dns_fault", own | {"cause": cause}, 1, start, end, node=node, otherwise=0, **how)
    yield series("eyewall_dns_resolution_ready", own, int(resolves), start, end, node=node, otherwise=1, **how)


def firing(time, *alerts):
    """Exactly these fire then, each given as its name and its node, and each once."""
    samples = [{"labels": text_of({"alertname": name, "node": node}), "value": 1} for name, node in alerts]
    query = f'count by (alertname, node) (ALERTS{{alertstate="firing",alertname=~"{ABOUT_PATHS}"}})'
    return {"expr": query, "eval_time": f"{time}s", "exp_samples": samples}


def throughout(start, end, *alerts):
    return [firing(time, *alerts) for time in range(start, end + 1, STEP)]


def in_words(time, finding):
    where = {key: value for key, value in finding.where.items() if finding.kind != "CutOff" or key == "node"}
    expected = {
        "exp_labels": {**OF_THE_TARGET, **where, "severity": finding.severity},
        "exp_annotations": {"summary": finding.summary},
    }
    return {"eval_time": f"{time}s", "alertname": finding.alert, "exp_alerts": [expected]}


@pytest.fixture
def holds(tmp_path):
    def check(inputs, queries, alerts=(), config=CONFIG):
        groups = rule_groups(config)
        for group in groups:
            group["rules"] = [each for each in group["rules"] if re.fullmatch(ABOUT_PATHS, each["alert"])]
            # Cilium's alert waits for longer than these samples last.
            for rule in group["rules"] if group["name"] == "eyewall-network" else ():
                rule["for"] = "1m"
        case = {"interval": f"{STEP}s", "input_series": list(inputs), "promql_expr_test": queries}
        test = {"rule_files": ["rules.yaml"], "evaluation_interval": f"{STEP}s"}
        (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": groups}))
        (tmp_path / "test.yaml").write_text(yaml.safe_dump(test | {"tests": [case | {"alert_rule_test": [*alerts]}]}))
        assert "SUCCESS" in run([program("promtool"), "test", "rules", "test.yaml"], cwd=tmp_path)

    return check


def test_prometheus_adds_at_most_a_quarter_of_a_minute():
    specs = {each.kind: each.spec for each in custom_objects(CONFIG) if "service-map" not in each.metadata.name}
    (scrape,) = specs["PodMonitor"]["podMetricsEndpoints"]
    (group,) = (each for each in specs["PrometheusRule"]["groups"] if each["name"] == "eyewall-paths")
    assert sum(int(each["interval"].removesuffix("s")) for each in (scrape, group)) <= 15
    assert scrape["honorLabels"] is True


@pytest.mark.parametrize("finding", LISTED_FINDINGS.values(), ids=LISTED_FINDINGS)
def test_a_finding_has_one_alert_from_its_first_sample_through_a_change_of_leader(holds, finding):
    """The first leader dies, and a minute passes. The second is still scraped when the third has taken over."""
    how = {"adds_node": "over the series' own"}
    inputs = [
        *leader([finding], LISTED, 120, **how),
        *leader([finding], 180, 260, node="second", **how),
        *leader([finding], 240, 300, node="third", **how),
    ]
    queries = [firing(LISTED - STEP), *throughout(LISTED, 300, (finding.alert, "a")), firing(430)]
    holds(inputs, queries, [in_words(LISTED, finding), in_words(250, finding)])


@pytest.mark.parametrize("adds_node", ["", "where the series has none"])
def test_findings_at_once_keep_their_own_alerts(holds, adds_node):
    findings = [FINDINGS[name] for name in ("cut off", "one way", "a node's MTU", "a new pair")]
    queries = [firing(LISTED, *((each.alert, "a") for each in findings))]
    holds(leader(findings, adds_node=adds_node), queries, [in_words(LISTED, each) for each in findings])


@pytest.mark.parametrize("adds_node", ["", "where the series has none", "over the series' own"])
def test_a_node_that_is_cut_off_is_blamed_once(holds, adds_node):
    """Its peers lose DNS queries before the leader names it, and until after it has recovered."""
    how = {"adds_node": adds_node}
    in_both_families = [CUT_OFF, CUT_OFF._replace(where=A | {"family": "IPv6"})]
    of_an_agent = {"job": "cilium-agent", "service": "cilium-agent", "k8s_app": "cilium", "node": "b"}
    inputs = [
        *leader(in_both_families, LISTED, 300, **how),
        *dns_fault("a", LISTED - 30, 330, resolves=False, **how),
        *dns_fault("b", LISTED - 30, 330, **how),
        *dns_fault("c", LISTED, 330, resolves=False, **how),
        series("cilium_unreachable_health_endpoints", of_an_agent, 1, LISTED, 330, node="b", otherwise=0),
    ]
    holds(
        inputs, [*throughout(0, LISTED - STEP), *throughout(LISTED, 400, (CUT_OFF.alert, "a")), *throughout(430, 500)]
    )


@pytest.mark.parametrize("end", ["a", "b"])
def test_a_pair_gives_way_when_one_of_its_nodes_is_cut_off(holds, end):
    pair = FINDINGS["one way"]
    elsewhere = pair._replace(where=pair.where | {"node": "c", "peer": "d"})
    cut_off = CUT_OFF._replace(where={"family": "IPv6", "node": end})
    inputs = [*leader([pair, elsewhere], LISTED, 90), *leader([cut_off, elsewhere], 100, node="second")]
    holds(inputs, [firing(90, (BROKEN, "a"), (BROKEN, "c")), firing(100, (CUT_OFF.alert, end), (BROKEN, "c"))])


def test_a_node_that_is_cut_off_hides_no_other_cause_and_no_other_cluster(holds):
    inputs = [
        *leader([CUT_OFF]),
        *dns_fault("b", LISTED, cause="ServiceRouting", resolves=False),
        *dns_fault("c", LISTED, cluster="other"),
    ]
    at_once = [(CUT_OFF.alert, "a"), ("EyewallNodeDNSFailing", "b")]
    holds(inputs, [firing(LISTED, *at_once), firing(LISTED + 50, *at_once, ("EyewallNodeDNSDegraded", "c"))])


def test_lost_queries_fire_by_themselves_where_no_node_is_cut_off(holds):
    lost, alert = list(dns_fault("b", LISTED)), ("EyewallNodeDNSDegraded", "b")
    holds([*leader([]), *lost], [firing(LISTED + 30), *throughout(LISTED + 50, 200, alert)])
    holds(lost, [firing(LISTED, alert)], config=CONFIG.derive(monitors={"dns": {"paths": {"enable": False}}}))


def test_faults_beyond_the_list_have_one_alert_through_a_change_of_leader(holds):
    finding, how = FINDINGS["unlisted"], {"unlisted": {"CutOff": 30, "Pair": 40}, "adds_node": "over the series' own"}
    inputs = [*leader([CUT_OFF], LISTED, 120, **how), *leader([CUT_OFF], 180, node="second", **how)]
    queries = throughout(LISTED, 240, (CUT_OFF.alert, "a"), (finding.alert, ""))
    holds(inputs, queries, [in_words(150, finding)])


def test_a_cluster_that_is_split_on_purpose_only_warns_of_that(holds):
    inputs = leader([CUT_OFF, FINDINGS["a new pair"]], unlisted={"NeverInTouch": 900})
    holds(inputs, [firing(END, (CUT_OFF.alert, "a"), (NEVER, "a"))])


def test_a_rollout_of_the_detectors_is_silent(holds):
    """Each new pod is blind until it has its peers, and the leader changes with its pod."""
    inputs = [*leader([], 0, 100), *leader([], 130, node="second")]
    for number, node in enumerate("abc"):
        restart = 100 + 60 * number
        inputs.append(series("eyewall_path_blind", {"node": node}, 0, 0, restart, node=node))
        new_pod = {"node": node, "pod": f"new-on-{node}"}
        inputs.append(series("eyewall_path_blind", new_pod, 1, restart + 20, restart + 80, node=node, otherwise=0))
    holds(inputs, throughout(0, END))


def test_the_dashboard_counts_a_pair_at_both_ends_and_shows_no_zero_without_a_leader(holds):
    (table,) = panels.rows(CONFIG)["Health by node"]
    (query,) = (column.query for column in table.columns if column.title == "Path faults")
    query = re.sub(r"\$(node|cluster)", ".*", query)
    pair = FINDINGS["one way"]
    findings = [pair, pair._replace(where=pair.where | {"node": "c"}), FINDINGS["a new pair"]]
    inputs = [*leader(findings), *(series("eyewall_path_blind", {"node": node}, 0, node=node) for node in "abcd")]
    counts = [{"labels": text_of({"node": node}), "value": n} for node, n in zip("abcd", (1, 2, 1, 0), strict=True)]
    at = [{"eval_time": "0s", "exp_samples": []}, {"eval_time": f"{LISTED}s", "exp_samples": counts}]
    holds(inputs, [{"expr": query, **each} for each in at])
