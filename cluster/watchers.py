"""Waits until no pod of a workload mounts a ConfigMap, so that it can change without any pod noticing."""

import time
from collections.abc import Collection, Mapping

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json, ObjectRef, listed
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.patient import PatientClient, pause_for
from eyewall.cluster.rollout.workloads import config_maps_in
from eyewall.cluster.waiting import NotReadyError
from eyewall.config.names import selector_of


def wait_until_unwatched(
    api: PatientClient,
    config_map: ObjectRef,
    data: Mapping[str, str],
    workload: ObjectRef,
    skipped: Collection[str],
    timeout: float,
) -> list[str]:
    """Before `data` is written. Return those of the `skipped` nodes that still have such a pod."""
    live, owner = api.find(path_of(*config_map)), api.find(path_of(*workload))
    if not (live and owner) or live.get("data") == data:
        return []
    deadline = time.monotonic() + timeout
    while True:
        nodes = api.call(lambda client: _nodes_of_watchers(client, config_map, owner))
        if not (awaited := sorted(pod for pod, node in nodes.items() if node not in skipped)):
            return sorted(set(nodes.values()))
        if time.monotonic() >= deadline:
            raise NotReadyError(f"after {timeout:g} s it is still mounted by {listed(awaited, 10)}")
        pause_for(awaited)


def _nodes_of_watchers(client: Client, config_map: ObjectRef, workload: Json) -> dict[str, str]:
    """By pod. One that is being deleted counts, since it serves until it is gone."""
    selector = selector_of(workload["spec"]["selector"]["matchLabels"])
    pods = client.items(path_of("v1", "Pod", config_map.namespace), metadata_only=False, labelSelector=selector)
    return {
        pod["metadata"]["name"]: pod["spec"].get("nodeName", "")
        for pod in pods
        if config_map.name in config_maps_in(pod["spec"]) and dig(pod, "status", "phase") not in ("Succeeded", "Failed")
    }
