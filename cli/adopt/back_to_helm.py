"""What `eyewall adopt --back-to-helm` shows before it asks: what it writes, and the steps that are the user's."""

import shlex
from collections.abc import Iterable, Iterator

from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.install import main_container
from eyewall.changes.facts import ObjectRef
from eyewall.changes.outline import DNS, ENDPOINT, NODE_ACCESS, SERVICE_PROXY, Inventory, Outline
from eyewall.cluster.adoption.way_back import WayBack
from eyewall.config import constants, versions
from eyewall.config.names import UPSTREAM


def describe(way: WayBack, inventory: Inventory) -> Iterator[str]:
    release = way.history.release
    yield (
        f"This restores the records of {release} (revision {release.revision}), and hands the fields of its "
        f"{len(way.objects)} objects back to Helm. It deletes Eyewall's claim and rollout records, and restarts "
        "nothing. `pulumi up` refuses from then on."
    )
    if way.only_prepared:
        yield f"It also takes Eyewall's marks from {len(way.only_prepared)} other objects that were prepared."
    yield "\nThen:"
    yield from (f"  {number}. {step}" for number, step in enumerate(_steps(way, inventory), 1))


def _steps(way: WayBack, inventory: Inventory) -> Iterator[str]:
    release = way.history.release
    yield (
        "Drop the stack, if it has run. Never run `pulumi destroy` on it, which would delete the network:\n"
        "     pulumi stack rm --force --preserve-config"
    )
    chart = "cilium/cilium" if release.chart == "cilium" and not release.parent_chart else "CHART"
    version = [] if release.parent_chart else ["--version", release.chart_version]
    upgrade = shlex.join(["helm", "upgrade", release.name, chart, *version, "-n", release.namespace, "--reuse-values"])
    yield (
        "Write the chart's objects again. After a `pulumi up`, that rolls the pods, with no probes. The values are "
        f"those from before the takeover, so add whatever you have changed since.{_version_note(way)}\n"
        f"     {upgrade} --server-side=true    # Helm 3: --force in place of the last flag"
    )
    parts = inventory.part_that_declares()
    others = way.eyewalls
    keeps_endpoint = any(parts[ref].provides in (SERVICE_PROXY, NODE_ACCESS) for ref in others)
    kept = [ref for ref in others if _is_needed(ref, parts[ref], keeps_endpoint=keeps_endpoint)]
    if commands := "".join(f"\n     {each}" for each in _deletions(ref for ref in others if ref not in kept)):
        yield f"Once its pods are ready, delete what only Eyewall made:{commands}"
    if kept:
        yield f"Keep these, which go on working without an owner: {', '.join(map(str, kept))}."


def _version_note(way: WayBack) -> str:
    image = dig(main_container(way.agents, UPSTREAM.cilium.agent_container), "image") or ""
    running, saved = versions.version_in_tag(image), versions.leading_version(way.history.release.chart_version)
    return (
        f" Cilium {running} runs now: give that version, or this is a downgrade."
        if running and saved and running > saved
        else ""
    )


def _is_needed(ref: ObjectRef, part: Outline, *, keeps_endpoint: bool) -> bool:
    """What serves traffic or holds users' Secrets, and the chart would not bring."""
    is_the_users = ref.api_version in constants.CILIUM_API_VERSIONS and part.key.startswith("cilium")
    return (
        part.provides in (DNS, SERVICE_PROXY, NODE_ACCESS)
        or (part.provides == ENDPOINT and keeps_endpoint)
        or is_the_users
        or ref.kind == "Namespace"
    )


def _deletions(refs: Iterable[ObjectRef]) -> Iterator[str]:
    by_namespace: dict[str | None, list[str]] = {}
    # Pods first, since a monitor makes its Lease again.
    for ref in sorted(refs, key=lambda ref: not ref.is_workload):
        by_namespace.setdefault(ref.namespace, []).append(f"{ref.kind.lower()}/{ref.name}")
    for namespace, names in by_namespace.items():
        yield shlex.join(["kubectl", "delete", "--ignore-not-found", *(["-n", namespace] if namespace else []), *names])
