"""The alerts on paths between pods. The leader has confirmed each fault, so none of those waits."""

from collections.abc import Iterator

from eyewall.components.monitors import queries
from eyewall.components.monitors.alerts.alert import RENAMED_NODE, Alert, merged, of_the_cluster

# A fault counts for this long after it was last scraped, so that its alert outlives a change of leader.
_HOLD = "2m"
_PAST_A_RESTART = "2m"
_WHERE = ("family", "node", "peer", "direction")


def of_paths() -> Iterator[Alert]:
    yield Alert(
        "EyewallNodeCutOff",
        "critical",
        # One alert, however many IP families the node has lost.
        _by_named_node(_held("CutOff"), "kind", "family"),
        "{{ $labels.node }} is cut off from the pod network.",
    )
    yield Alert(
        "EyewallPodPathBroken",
        "critical",
        _broken_pairs(),
        '{{ $labels.family }} packets {{ if eq $labels.direction "both-ways" }}pass neither way between '
        "{{ $labels.node }} and {{ $labels.peer }}{{ else }}from {{ $labels.node }} do not reach {{ $labels.peer }}"
        "{{ end }}.",
    )
    yield Alert(
        "EyewallPodPathLosesLargePackets",
        "critical",
        _by_named_node(f"last_over_time(eyewall_path_largest_packet_bytes[{_HOLD}])"),
        "MTU: {{ $labels.family }} packets over {{ $value }} bytes are lost {{ if $labels.peer }}between "
        "{{ $labels.node }} and {{ $labels.peer }}{{ else }}on {{ $labels.node }}{{ end }}.",
    )
    yield Alert(
        "EyewallPodPathNeverInTouch",
        "warning",
        _by_named_node(_held("NeverInTouch"), "kind", "direction"),
        "{{ $labels.node }} has never been in touch with "
        "{{ if $labels.peer }}{{ $labels.peer }}{{ else }}any peer{{ end }} over {{ $labels.family }}.",
    )
    yield Alert(
        "EyewallPodPathFaultsUnlisted",
        "warning",
        f"{of_the_cluster(f'max_over_time(({_unlisted()})[{_HOLD}:5s])')} > 0",
        "{{ $value }} more path faults have no alert of their own.",
    )
    yield Alert(
        "EyewallPathProbesBlind",
        "warning",
        f"{merged('eyewall_path_blind')} == 1",
        "The DNS detector on {{ $labels.node }} cannot probe paths, so faults there can go unseen.",
        _PAST_A_RESTART,
    )


def any_node_cut_off() -> str:
    """One series for the cluster, with the labels that all its detectors share."""
    return merged(_held("CutOff"), "kind", *_WHERE, RENAMED_NODE)


def _held(kind: str) -> str:
    faults = queries.series("eyewall_path_fault", f'kind="{kind}"')
    return f"max_over_time({faults}[{_HOLD}])"


def _by_named_node(series: str, *also_without: str) -> str:
    """By the node that the leader names, even where Prometheus has put the leader's own in its place."""
    restored = f'label_replace({series}, "node", "$1", "{RENAMED_NODE}", "(.+)")'
    return merged(restored, RENAMED_NODE, *also_without)


def _broken_pairs() -> str:
    """A pair's alert ends at once when either of its nodes turns out to be cut off."""
    pairs, cut_off = (_by_named_node(_held(kind), "kind") for kind in ("Pair", "CutOff"))
    as_peer = f'label_replace({cut_off}, "peer", "$1", "node", "(.+)")'
    return f"{pairs} unless ignoring (peer, direction) {cut_off} unless ignoring (node, direction) {as_peer}"


def _unlisted() -> str:
    """A cluster that is split on purpose has any number of pairs that were never in touch, so those do not count."""
    labels = ", ".join(("kind", *_WHERE, RENAMED_NODE))
    counted, listed = (
        f'sum without ({labels}) (eyewall_path_{name}{{kind!="NeverInTouch"}})' for name in ("faults", "fault")
    )
    return f"{counted} - {listed}"
