"""The steps that make Flux, Argo CD or k3s let go of the network without pruning or uninstalling it."""

import shlex
from collections.abc import Collection, Iterator, Sequence

from eyewall.changes.adoption import holders, marks
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.holders import KINDS, Resources
from eyewall.changes.facts import Json, ObjectRef, listed
from eyewall.config.problems import Problem, error, show, warning

# The values of `eyewall adopt --released-by`.
RELEASED_BY = {
    "flux": ("HelmRelease", "Kustomization"),
    "argocd": ("Application",),
    "k3s": ("HelmChart", "Addon"),
}
_NO_FINALIZERS = """--type=merge -p '{"metadata":{"finalizers":null}}'"""
_WORKLOADS = ("CronJob", "DaemonSet", "Deployment", "StatefulSet")


def refusals(objects: Sequence[Json], resources: Resources, released_by: Collection[str] = ()) -> Iterator[Problem]:
    """One for each resource that holds any of the live `objects`, and one for each kind that cannot be looked at."""
    held: dict[ObjectRef, tuple[Json, list[Json]]] = {}
    unseen: dict[str, list[Json]] = {}
    for live in objects:
        for holder in holders.of(live, resources):
            held.setdefault(ObjectRef.of(holder), (holder, []))[1].append(live)
        for kind in holders.out_of_sight(live, resources):
            unseen.setdefault(kind, []).append(live)
    for ref, (holder, its) in held.items():
        steps = _numbered(_steps(holder, its, resources))
        yield error(
            "",
            f"{KINDS[ref.kind].tool} holds {_names(its)} through {ref}, and would undo Eyewall's changes or delete "
            f"the network. Make it let go in this order, then run this again:{steps}",
        )
    for kind, its in unseen.items():
        if (flag := _flag_of(kind)) not in released_by:
            why = "you may not list" if kind in resources.forbidden else "this cluster has no"
            yield error(
                "",
                f"{KINDS[kind].tool} may hold {_names(its)}, and would undo Eyewall's changes or delete the network. "
                f"That cannot be checked, since {why} {_resource(kind)}. Where the tool runs, make it let go as below, "
                "after taking that resource out of whatever makes it (docs/adoption.md). Then run this again with "
                f"`--released-by {flag}`:{_numbered(_steps(_as_the_marks_say(kind, its[0]), its, Resources({})))}",
            )


def strangers(objects: Sequence[Json], resources: Resources, released_by: Collection[str] = ()) -> Iterator[Problem]:
    """A resource that is not here was deleted, or is in another cluster that runs the same tool."""
    named = {
        ObjectRef.of(_as_the_marks_say(kind, live)): None
        for live in objects
        for kind in holders.marked_on(live)
        if kind in resources.by_kind and KINDS[kind].can_be_remote
    }
    here = {(kind, each["metadata"]["name"]) for kind, found in resources.by_kind.items() for each in found}
    for ref in named:
        if (ref.kind, ref.name) not in here and _flag_of(ref.kind) not in released_by:
            yield warning(
                "",
                f"Objects have the marks of {KINDS[ref.kind].tool}'s {ref.kind} {show(ref.name)}, which is not in this "
                "cluster. If you have deleted it, go on. If it is in another cluster, make it let go there first "
                "(docs/adoption.md), or it would undo Eyewall's changes.",
            )


def _flag_of(kind: str) -> str:
    return next(flag for flag, kinds in RELEASED_BY.items() if kind in kinds)


def _as_the_marks_say(kind: str, live: Json) -> Json:
    found, group = marks.of(live), KINDS[kind].group
    namespace, name = found.get(f"{group}/namespace"), found.get(f"{group}/name")
    if kind == "Application":
        namespace, _, name = (holders.application_on(live) or "").rpartition("_")
    elif kind in ("HelmChart", "Addon"):
        name = marks.addon_on(live) if kind == "Addon" else found[marks.RELEASE_NAME]
    metadata = {"name": name or "NAME", "namespace": namespace or "NAMESPACE"}
    return {"apiVersion": f"{group}/v1", "kind": kind, "metadata": metadata}


def _steps(holder: Json, held: Sequence[Json], resources: Resources) -> Iterator[str]:
    """A resource that serves the network alone is deleted, once nothing would make it again."""
    if holder["kind"] in ("Kustomization", "Addon") or _serves_others(holder, held):
        yield from _take_out_of(holder, held)
        return
    leaving = [step for parent in holders.of(holder, resources) for step in _take_out_of(parent, [holder])]
    # A parent's first step protects it. It must rest before the next, which may take its values away with it.
    yield from (*leaving[:1], *_rest(holder), *leaving[1:])
    yield from _delete(holder)


def _serves_others(holder: Json, held: Sequence[Json]) -> bool:
    ours = {(each["kind"], each["metadata"]["name"]) for each in held}
    entries = (dig(holder, "status", "resources") or ()) if holder["kind"] == "Application" else ()
    return any(each.get("kind") in _WORKLOADS and (each["kind"], each.get("name")) not in ours for each in entries)


def _take_out_of(holder: Json, held: Sequence[Json]) -> Iterator[str]:
    ref, what = ObjectRef.of(holder), _names(held)
    if ref.kind == "Kustomization":
        # Flux would remove `prune: disabled` at its next round, since kubectl and not its source set it.
        yield from _on_each("annotate", held, "kustomize.toolkit.fluxcd.io/reconcile=disabled --overwrite")
        yield f"Remove {what} from the source of {ref}, and push."
        yield from [f"flux resume kustomization {_where(holder)}"] if dig(holder, "spec", "suspend") else ()
        yield f"flux reconcile kustomization {_where(holder)} --with-source"
    elif ref.kind == "Application":
        yield f"In the source of {ref}, annotate {what} with `{marks.ARGO_OPTIONS}: Prune=false,Delete=false`. Sync."
        yield f"Only then remove {what} from that source. Sync again."
    elif ref.kind == "Addon":
        source = dig(holder, "spec", "source") or f"/var/lib/rancher/k3s/server/manifests/{ref.name}.yaml"
        # `--disable` and RKE2's `cni: none` delete what the file made, and a HelmChart's deletion uninstalls it.
        yield (
            f"On every server node, and on each that you add later: touch {shlex.quote(f'{source}.skip')}   "
            "(that skips the whole file; `disable` or `cni: none` at this point would uninstall it)"
        )
        yield f"kubectl delete {_target(holder)} --cascade=orphan"
    else:
        yield f"In the chart of {ref}, annotate {what} with `helm.sh/resource-policy: keep`, and let it upgrade."
        yield f"Only then remove {what} from that chart, and let it upgrade again."


def _rest(holder: Json) -> Iterator[str]:
    """From then on the controller neither upgrades the release nor uninstalls it."""
    if holder["kind"] == "HelmRelease":
        yield f"""kubectl patch {_target(holder)} --type=merge -p '{{"spec":{{"suspend":true}}}}'"""
    elif holder["kind"] == "HelmChart":
        yield f"kubectl annotate {_target(holder)} helmcharts.helm.cattle.io/unmanaged=true --overwrite"


def _delete(holder: Json) -> Iterator[str]:
    ref, target = ObjectRef.of(holder), _target(holder)
    # Flux removes its finalizer from a suspended HelmRelease. k3s leaves its own on an unmanaged HelmChart.
    if ref.kind == "HelmRelease":
        yield f"kubectl delete {target}"
        return
    sets = [each["name"] for each in holder["metadata"].get("ownerReferences", ()) if each["kind"] == "ApplicationSet"]
    for name in sets:
        yield (
            f"In ApplicationSet {ref.namespace}/{name}, and in its source if it has one, set "
            "spec.syncPolicy.preserveResourcesOnDeletion to true, and remove any spec.template.metadata.finalizers. "
            "That applies to all its Applications."
        )
    yield f"kubectl patch {target} {_NO_FINALIZERS}"
    for name in sets:
        yield f"Check that this prints nothing: kubectl get {target} -o jsonpath='{{.metadata.finalizers}}'"
        yield f"Only then change the generators of ApplicationSet {ref.namespace}/{name} to leave out {show(ref.name)}."
    yield f"kubectl delete {target}{' --ignore-not-found' if sets else ''}"
    if ref.kind == "HelmChart":
        yield f"kubectl delete clusterrolebinding {shlex.quote(f'helm-{ref.namespace}-{ref.name}')} --ignore-not-found"


def _on_each(verb: str, objects: Sequence[Json], arguments: str) -> Iterator[str]:
    by_namespace: dict[str | None, list[str]] = {}
    for ref in map(ObjectRef.of, objects):
        kind = _resource(ref.kind) if ref.kind in KINDS else ref.kind.lower()
        by_namespace.setdefault(ref.namespace, []).append(f"{kind}/{ref.name}")
    for namespace, names in by_namespace.items():
        yield f"kubectl {verb} {shlex.join([*names, *(['-n', namespace] if namespace else [])])} {arguments}"


def _resource(kind: str) -> str:
    return f"{KINDS[kind].plural}.{KINDS[kind].group}"


def _target(resource: Json) -> str:
    return f"{_resource(resource['kind'])} {_where(resource)}"


def _where(resource: Json) -> str:
    return shlex.join([resource["metadata"]["name"], "-n", resource["metadata"]["namespace"]])


def _names(objects: Sequence[Json]) -> str:
    refs = sorted(map(ObjectRef.of, objects), key=lambda ref: not ref.is_workload)
    return listed(list(map(str, refs)), 2)


def _numbered(steps: Iterator[str]) -> str:
    return "".join(f"\n  {number}. {step}" for number, step in enumerate(steps, 1))
