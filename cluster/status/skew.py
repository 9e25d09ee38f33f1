"""Versions that do not go together. Only tags that name a release are compared: any other may be any version."""

import collections
from collections.abc import Iterable, Iterator, Mapping

from eyewall.changes.facts import listed
from eyewall.cluster.status.health import Component, Status
from eyewall.cluster.status.pods import version_of
from eyewall.config.versions import Version, leading_version

# A tag further away than this, such as 1.0.3 beside 1.36.2, is a numbering of someone's own.
_MOST_MINORS_APART = 12


def of_components(status: Status, *, is_from_a_file: bool) -> Iterator[str]:
    by_name = {each.workload.name: each for each in status.components}
    for component in status.components:
        workload, running = component.workload, _releases(component.versions)
        if any(_differ(max(running), each) for each in running):
            yield f"{workload.title} runs several versions: {_shown(running)}."
        if leader := by_name.get(workload.same_version_as):
            yield from _against_its_leader(component, leader)
        declared = leading_version(version_of(workload.image)) if is_from_a_file and component.is_ours else None
        if others := {each for each in running if declared and each != declared}:
            yield f"{workload.title} runs {_shown(others)}, and the stack file says {declared}."


def _against_its_leader(component: Component, leader: Component) -> Iterator[str]:
    theirs = _releases(leader.versions)
    apart = {own for own in _releases(component.versions) - theirs if any(_differ(own, each) for each in theirs)}
    if apart:
        yield (
            f"{component.workload.title} runs {_shown(apart)}, and {leader.workload.title} {_shown(theirs)}. "
            "They should be the same."
        )


def of_kube_proxy(proxies: Mapping[str, str], kubelets: Mapping[str, str], api_server: str) -> Iterator[str]:
    """By Kubernetes' version skew policy. Both mappings are from a node's name to a version."""
    server, breaches = leading_version(api_server), collections.defaultdict[str, list[str]](list)
    for node, version in proxies.items():
        proxy, kubelet = leading_version(version), leading_version(kubelets.get(node, ""))
        if not proxy:
            continue
        most = 3 if proxy >= (1, 25) else 2
        if server and _differ(proxy, server) and not 0 <= server.minor - proxy.minor <= most:
            how = "newer than" if proxy > server else f"over {most} minor versions older than"
            breaches[f"kube-proxy {proxy.series} is {how} the API server ({server.series})"].append(node)
        if kubelet and _differ(proxy, kubelet) and abs(kubelet.minor - proxy.minor) > most:
            how = f"over {most} minor versions from"
            breaches[f"kube-proxy {proxy.series} is {how} the kubelet ({kubelet.series})"].append(node)
    for breach, nodes in sorted(breaches.items()):
        yield f"{breach} on {listed(sorted(nodes))}. Kubernetes does not support that."


def _releases(versions: Iterable[str]) -> set[Version]:
    return set(filter(None, map(leading_version, versions)))


def _differ(one: Version, other: Version) -> bool:
    return one != other and one.major == other.major and abs(one.minor - other.minor) <= _MOST_MINORS_APART


def _shown(releases: Iterable[Version]) -> str:
    return listed([str(each) for each in sorted(releases)])
