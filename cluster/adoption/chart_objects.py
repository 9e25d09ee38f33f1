"""Finds the objects that came from Cilium's chart."""

import contextlib
import functools
from collections.abc import Collection, Iterable, Iterator

from eyewall.changes.adoption import hubble, marks
from eyewall.changes.adoption.history import History
from eyewall.changes.adoption.leftovers import Leftover
from eyewall.changes.facts import Json, ObjectRef
from eyewall.cluster import errors, ownership
from eyewall.cluster.client import Client, path_of
from eyewall.config import constants
from eyewall.config.names import UPSTREAM

_LABEL = "app.kubernetes.io/part-of=cilium"
_LABELLED_KINDS = {
    "v1": "ConfigMap Namespace ResourceQuota Secret Service ServiceAccount",
    "apps/v1": "DaemonSet Deployment",
    "policy/v1": "PodDisruptionBudget",
    constants.RBAC_API_VERSION: "ClusterRole ClusterRoleBinding Role RoleBinding",
    constants.PROMETHEUS_API_VERSION: "ServiceMonitor",
}
_WITHOUT_THE_LABEL = {
    "ResourceQuota": ("cilium-resource-quota", "cilium-operator-resource-quota"),
    "ServiceAccount": (UPSTREAM.envoy.name, UPSTREAM.hubble.relay),
    "ConfigMap": (UPSTREAM.envoy.config_map, UPSTREAM.hubble.relay_config_map),
    "Service": (UPSTREAM.hubble.relay_metrics_service,),
    "ServiceMonitor": (UPSTREAM.hubble.relay,),
    "Secret": (UPSTREAM.hubble.authority_secret, *hubble.CERTIFICATES),
}


def of_release(client: Client, history: History) -> list[Leftover]:
    """Each object of its manifest that exists."""

    @functools.cache
    def served(api_version: str) -> dict[str, Json]:
        found = client.find(f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}") or {}
        return {each["kind"]: each for each in found.get("resources", ()) if "/" not in each["name"]}

    paths = {}
    for ref in map(ObjectRef.of, history.objects):
        if resource := served(ref.api_version).get(ref.kind):
            namespace = (ref.namespace or history.release.namespace) if resource["namespaced"] else None
            collection, _, name = path_of(ref.api_version, ref.kind, namespace, ref.name).rpartition("/")
            paths[f"{collection.rpartition('/')[0]}/{resource['name']}/{name}"] = ref
    return list(_found(client, paths.items()))


def left_over(client: Client, history: History | None, agents: Json, declared: Collection[ObjectRef]) -> list[Leftover]:
    """Without a record of the release, they are found by the chart's label and names."""
    found = of_release(client, history) if history else [*_labelled(client), *_named(client)]
    release = (history.release.namespace, history.release.name) if history else marks.release_on(agents)
    return [
        each
        for each in {each.ref: each for each in found}.values()
        if each.ref not in declared and marks.release_on(each.live) in (None, release)
        if not (ownership.is_ours(each.live) or each.live["metadata"].get("ownerReferences"))
    ]


def _found(client: Client, paths: Iterable[tuple[str, ObjectRef]]) -> Iterator[Leftover]:
    for path, ref in paths:
        if live := client.find(path, metadata_only=True):
            yield Leftover(path, live | {"apiVersion": ref.api_version, "kind": ref.kind})


def _named(client: Client) -> Iterator[Leftover]:
    for kind, names in _WITHOUT_THE_LABEL.items():
        api_version = constants.PROMETHEUS_API_VERSION if kind == "ServiceMonitor" else "v1"
        refs = (ObjectRef(api_version, kind, constants.NAMESPACE, name) for name in names)
        yield from _found(client, ((path_of(*ref), ref) for ref in refs))


def _labelled(client: Client) -> Iterator[Leftover]:
    for api_version, kinds in _LABELLED_KINDS.items():
        for kind in kinds.split():
            with contextlib.suppress(errors.NotFoundError):
                for live in client.items(path_of(api_version, kind), metadata_only=True, labelSelector=_LABEL):
                    live |= {"apiVersion": api_version, "kind": kind}
                    yield Leftover(path_of(*ObjectRef.of(live)), live)
