"""Reads the facts that preflight judges. It only reads, and asks for everything at once."""

import concurrent.futures
import contextlib
import itertools
from collections.abc import Iterable, Iterator

from eyewall.changes import handover
from eyewall.changes.adoption.existing import dig
from eyewall.changes.effective import cilium_values
from eyewall.changes.facts import DaemonSet, DnsService, Facts, Json, Node, ObjectRef, Owner
from eyewall.changes.outline import Inventory
from eyewall.changes.snapshot import NewerFormatError, Snapshot, SnapshotError, split
from eyewall.cluster import errors, ownership
from eyewall.cluster.client import CONNECTIONS, Client, path_of
from eyewall.config import constants, versions
from eyewall.config.model import ClusterSettings
from eyewall.config.names import selector_of
from eyewall.config.problems import ConfigError, error

_PODS = path_of("v1", "Pod", constants.NAMESPACE)
_UNFINISHED = path_of("v1", "ConfigMap", constants.NAMESPACE, constants.UNFINISHED_ROLLOUT)


def gather(client: Client, config: ClusterSettings, inventory: Inventory) -> Facts:
    """Raises `ClusterError` if the cluster cannot be read."""
    declared = inventory.part_that_declares()
    # This goes first and alone, so that a cluster that is down costs one timeout instead of many.
    cluster_id = client.get(path_of("v1", "Namespace", name=constants.NAMESPACE))["metadata"]["uid"]
    with concurrent.futures.ThreadPoolExecutor(CONNECTIONS) as pool:
        nodes = pool.submit(read_nodes, client)
        version = pool.submit(client.get, "/version")
        service_cidrs = pool.submit(_service_cidrs, client)
        apiserver = pool.submit(client.find, path_of("v1", "Service", "default", "kubernetes"))
        daemonsets = pool.submit(lambda: list(map(_daemonset, client.items(path_of("apps/v1", "DaemonSet")))))
        dns_services = pool.submit(lambda: list(_dns_services(client)))
        endpoint_config_maps = pool.submit(_endpoint_config_maps, client, config)
        kube_proxy_pods = pool.submit(_kube_proxy_pods, client, config)
        custom_kinds = pool.submit(_custom_kinds, client, config)
        finished = pool.submit(_finished, client)
        unfinished = pool.submit(client.find, _UNFINISHED, metadata_only=True)
        blocks_in_use = pool.submit(_blocks_at_risk, client, config)
        agents = pool.submit(_rolling_agents, client, config)
        existing = _existing(client, dict.fromkeys([*declared, *handover.candidates(inventory)]), pool)
    reachable = {node.name for node in nodes.result() if node.reachable}
    proxy = config.names.kube_proxy.name
    runs_our_proxy = any(each.ref.name == proxy and each.owner.ours for each in daemonsets.result())
    return Facts(
        cluster_id=cluster_id,
        server_version=version.result().get("gitVersion", ""),
        service_cidrs=service_cidrs.result(),
        apiserver_service_ips=(apiserver.result() or {}).get("spec", {}).get("clusterIPs", []),
        nodes=nodes.result(),
        daemonsets=daemonsets.result(),
        dns_services=dns_services.result(),
        objects={ref: _owner(live) for ref, live in existing.items() if ref in declared},
        undeclared={ref: _owner(live) for ref, live in existing.items() if ref not in declared},
        workloads={
            ref: live
            for ref, live in existing.items()
            if ref in declared and ref.is_workload and ownership.is_ours(live)
        },
        rewrites={
            ref: value
            for ref, live in existing.items()
            if (value := dig(live, "metadata", "annotations", constants.REWRITE_ANNOTATION))
        },
        unfinished=dig(unfinished.result(), "metadata", "resourceVersion"),
        endpoint_config_maps=endpoint_config_maps.result(),
        has_kube_proxy=runs_our_proxy or any(node in reachable for node, _ in kube_proxy_pods.result()),
        kube_proxy_is_static=any(is_static for _, is_static in kube_proxy_pods.result()),
        custom_kinds=custom_kinds.result(),
        finished=finished.result(),
        blocks_in_use=blocks_in_use.result(),
        cilium_versions=sorted({str(found) for node, found in agents.result() if found and node in reachable}),
    )


def _existing(client: Client, objects: Iterable[ObjectRef], pool: concurrent.futures.Executor) -> dict[ObjectRef, Json]:
    """The objects that exist. Of all but workloads only the metadata is read, so no Secret's content is."""
    found = {ref: pool.submit(client.find, path_of(*ref), metadata_only=not ref.is_workload) for ref in objects}
    return {ref: live for ref, answer in found.items() if (live := answer.result())}


def _owner(live: Json) -> Owner:
    return Owner(ownership.is_ours(live), ownership.is_marked(live))


def _ref(api_version: str, kind: str, live: Json) -> ObjectRef:
    return ObjectRef.of({"apiVersion": api_version, "kind": kind, **live})


def read_nodes(client: Client) -> list[Node]:
    return list(map(node_of, client.items(path_of("v1", "Node"))))


def node_of(live: Json) -> Node:
    metadata, spec, status = live["metadata"], live.get("spec", {}), live.get("status", {})
    ready = next((each["status"] for each in status.get("conditions", []) if each["type"] == "Ready"), None)
    return Node(
        name=metadata["name"],
        addresses=[each["address"] for each in status.get("addresses", []) if each["type"].endswith("IP")],
        pod_cidrs=spec.get("podCIDRs", []),
        reachable=ready != "Unknown",
        labels=metadata.get("labels", {}),
        taints=[taint for taint in spec.get("taints", []) if taint["effect"] != "PreferNoSchedule"],
        ran_flannel="flannel.alpha.coreos.com/backend-type" in metadata.get("annotations", {}),
        ready=ready == "True",
        kind=tuple(status.get("nodeInfo", {}).get(key, "") for key in ("kernelVersion", "osImage", "architecture")),
    )


def _daemonset(live: Json) -> DaemonSet:
    pod = live["spec"]["template"]["spec"]
    is_confined = pod.get("affinity") or pod.get("nodeSelector", {}).keys() - {"kubernetes.io/os"}
    return DaemonSet(
        ref=_ref("apps/v1", "DaemonSet", live),
        images=[container["image"] for container in pod["containers"]],
        owner=_owner(live),
        runs=bool(live.get("status", {}).get("desiredNumberScheduled") or not is_confined),
    )


def _dns_services(client: Client) -> Iterator[DnsService]:
    for live in client.items(path_of("v1", "Service", constants.NAMESPACE)):
        spec = live["spec"]
        found = [address for address in spec.get("clusterIPs", []) if address != "None"]
        if found and any(port["port"] == constants.DNS_PORT for port in spec.get("ports", [])):
            yield DnsService(_ref("v1", "Service", live), found, spec.get("selector", {}), _owner(live))


def _service_cidrs(client: Client) -> list[str]:
    with contextlib.suppress(errors.NotFoundError, errors.ForbiddenError):
        served = client.items(path_of("networking.k8s.io/v1", "ServiceCIDR"))
        return [cidr for each in served for cidr in each["spec"]["cidrs"]]
    return []


def _config_map(client: Client, name: str) -> dict[str, str] | None:
    live = client.find(path_of("v1", "ConfigMap", constants.NAMESPACE, name))
    return None if live is None else dict(live.get("data", {}))


def _endpoint_config_maps(client: Client, config: ClusterSettings) -> dict[str, dict[str, str]]:
    wanted = config.names.endpoint if config.apiserver.config_maps == "existing" else ()
    return {name: data for name in wanted if (data := _config_map(client, name)) is not None}


def _kube_proxy_pods(client: Client, config: ClusterSettings) -> list[tuple[str, bool]]:
    """Each pod's node, and whether it is a static pod."""
    if config.kube_proxy.declared:
        return []
    found = []
    for label in ("k8s-app", "component"):
        pods = client.items(_PODS, labelSelector=f"{label}={config.names.kube_proxy.name}")
        # Where kube-proxy is meant to run, one pod tells enough, and there may be thousands.
        for pod in itertools.islice(pods, 1 if config.kube_proxy.runs else None):
            is_static = "kubernetes.io/config.mirror" in pod["metadata"].get("annotations", {})
            found.append((pod["spec"].get("nodeName", ""), is_static))
    return found


def _custom_kinds(client: Client, config: ClusterSettings) -> list[str]:
    groups = [] if config.wait else [*constants.CILIUM_API_VERSIONS]
    if config.monitors.prometheus.enable:
        groups.append(constants.PROMETHEUS_API_VERSION)
    listings = (client.find(f"/apis/{group}") for group in groups)
    return [resource["kind"] for listing in listings if listing for resource in listing["resources"]]


def _finished(client: Client) -> Snapshot | None:
    try:
        return Snapshot.from_json((_config_map(client, constants.ROLLOUT) or {}).get(constants.ROLLOUT_KEY, ""))
    except NewerFormatError as newer:
        record = f"ConfigMap {constants.NAMESPACE}/{constants.ROLLOUT}"
        message = f"{record} {newer}, so changes cannot be judged. Upgrade Eyewall."
        raise ConfigError([error("", message)]) from None
    except SnapshotError:
        # The guard falls back on the stack's own memory.
        return None


def _blocks_at_risk(client: Client, config: ClusterSettings) -> list[str]:
    live_ranges = split(
        cilium_values(_config_map(client, config.names.cilium.config_map) or {}, None).get("podCidr", "")
    )
    return [] if set(live_ranges) <= set(map(str, config.pod_cidr)) else cilium_blocks(client)


def cilium_blocks(client: Client) -> list[str]:
    with contextlib.suppress(errors.NotFoundError):
        nodes = client.items(path_of("cilium.io/v2", "CiliumNode"))
        return [block for node in nodes for block in node.get("spec", {}).get("ipam", {}).get("podCIDRs") or []]
    return []


def _rolling_agents(client: Client, config: ClusterSettings) -> list[tuple[str, versions.Version | None]]:
    """Each agent's node and version, while a rollout of theirs is under way."""
    status = (
        client.find(path_of("apps/v1", "DaemonSet", constants.NAMESPACE, config.names.cilium.daemon_set)) or {}
    ).get("status", {})
    if status.get("updatedNumberScheduled", 0) >= status.get("desiredNumberScheduled", 0):
        return []
    specs = (pod["spec"] for pod in client.items(_PODS, labelSelector=selector_of(config.names.cilium.agent_selector)))
    return [(spec.get("nodeName", ""), versions.version_in_tag(spec["containers"][0]["image"])) for spec in specs]
