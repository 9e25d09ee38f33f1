"""Reads the facts that preflight judges. It only reads, and asks for everything at once."""

import contextlib
import itertools
from collections.abc import Collection, Iterator, Sequence

from eyewall.changes import placement, pod_needs
from eyewall.changes.adoption.existing import dig
from eyewall.changes.effective import cilium_values
from eyewall.changes.facts import (
    DaemonSet,
    DnsService,
    Fact,
    Facts,
    Json,
    Node,
    NodeConfig,
    ObjectRef,
    Orphan,
    Owner,
    UnreadNodes,
)
from eyewall.changes.outline import Inventory
from eyewall.changes.snapshot import NewerFormatError, Snapshot, SnapshotError, split
from eyewall.cluster import agents, errors, ownership, routes
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.reads import Answer, Reads
from eyewall.config import constants, scraping, versions
from eyewall.config.hubble_access import ROUTE_API_VERSION
from eyewall.config.model import ClusterSettings
from eyewall.config.names import selector_of
from eyewall.config.problems import ConfigError, error

_PODS = path_of("v1", "Pod", constants.NAMESPACE)
_APISERVER = ObjectRef("v1", "Service", "default", "kubernetes")
_FINISHED = ObjectRef("v1", "ConfigMap", constants.NAMESPACE, constants.ROLLOUT)
_UNFINISHED = ObjectRef("v1", "ConfigMap", constants.NAMESPACE, constants.UNFINISHED_ROLLOUT)


def gather(client: Client, config: ClusterSettings, inventory: Inventory) -> Facts:
    """Raises `ClusterError` only if the cluster's identity cannot be read. Other failures go to `Facts.unread`."""
    declared = inventory.part_that_declares()
    # This goes first and alone, so that a cluster that is down costs one timeout instead of many.
    cluster_id = client.get(path_of("v1", "Namespace", name=constants.NAMESPACE))["metadata"]["uid"]
    with Reads(client) as reads:
        nodes = reads.start("nodes", "the nodes", read_nodes)
        per_node = reads.pool.submit(_daemonsets_and_orphans, reads)
        bare = reads.start("orphans", "the pods", lambda _: agents.bare_agents(reads))
        version = reads.start("server_version", "the API server's version", lambda _: client.get("/version"))
        service_cidrs = reads.start("service_range", "the ServiceCIDRs", _service_cidrs)
        apiserver = _find(reads, "service_range", _APISERVER)
        dns_services = reads.start("dns_services", f"the Services of {constants.NAMESPACE}", _dns_services)
        endpoint = reads.start("endpoint_config_maps", "the endpoint ConfigMaps", _endpoint_config_maps, config)
        kube_proxy_pods = reads.start("kube_proxy_pods", "kube-proxy's pods", _kube_proxy_pods, config)
        kinds = [reads.start(fact, f"the kinds of {group}", _kinds, group) for fact, group in _custom_groups(config)]
        finished = reads.start("finished", str(_FINISHED), _finished)
        unfinished = _find(reads, "unfinished", _UNFINISHED, metadata_only=True)
        blocks_in_use = reads.start("blocks_in_use", "Cilium's pod blocks", _blocks_at_risk, config)
        rolling = reads.start("cilium_versions", "the versions of Cilium's agents", _rolling_agents, config)
        node_configs = reads.start("node_configs", "the CiliumNodeConfigs", _node_configs, config)
        monitoring = reads.start("monitoring_namespaces", "the monitors' namespaces", _missing_for_monitoring, config)
        objects = _objects(reads, inventory)
        named = _named_by_pods(reads, config, declared)
    existing = {ref: live for ref, answer in objects.items() if (live := answer.result())}
    retained = [ref for ref, live in existing.items() if ref in declared and _is_retained(ref, live, existing)]
    for ref in retained:
        del existing[ref]
    (daemonsets, orphans), found_nodes = per_node.result(), nodes.result()
    known_nodes = UnreadNodes() if found_nodes is None else _with_their_pods(reads, found_nodes, daemonsets)
    reachable = {node.name for node in known_nodes if node.reachable}

    def may_run_on(node: str) -> bool:
        return found_nodes is None or node in reachable

    proxy, proxy_pods = config.names.kube_proxy.name, kube_proxy_pods.result() or []
    runs_our_proxy = any(each.ref.name == proxy and each.owner.ours for each in daemonsets)
    return Facts(
        cluster_id=cluster_id,
        server_version=dig(version.result(), "gitVersion") or "",
        service_cidrs=service_cidrs.result() or [],
        apiserver_service_ips=dig(apiserver.result(), "spec", "clusterIPs") or [],
        nodes=known_nodes,
        daemonsets=daemonsets,
        orphans=[*orphans, *(bare.result() or ())],
        dns_services=dns_services.result() or [],
        objects={ref: _owner(live) for ref, live in existing.items() if ref in declared},
        undeclared={ref: _owner(live) for ref, live in existing.items() if ref not in declared},
        retained=retained,
        live={ref: live for ref, live in existing.items() if ref in declared and ref.kind != "Secret"},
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
        endpoint_config_maps=endpoint.result() or {},
        has_kube_proxy=runs_our_proxy or any(may_run_on(node) for node, _ in proxy_pods),
        kube_proxy_is_static=any(is_static for _, is_static in proxy_pods),
        custom_kinds=[kind for answer in kinds for kind in answer.result() or ()],
        finished=finished.result(),
        blocks_in_use=blocks_in_use.result() or [],
        cilium_versions=sorted({str(found) for node, found in rolling.result() or () if found and may_run_on(node)}),
        node_configs=node_configs.result() or [],
        missing_monitoring_namespaces=monitoring.result() or [],
        routes=routes.read(reads, config, {ref: live for ref, live in existing.items() if ref in declared}),
        named_by_pods={ref: found[0] for ref, answer in named.items() if (found := answer.result())},
        unread=reads.unread,
    )


def _find(reads: Reads, fact: Fact, ref: ObjectRef, *, metadata_only: bool = False, part: str = "") -> Answer[Json]:
    return reads.start(fact, str(ref), lambda api: api.find(path_of(*ref), metadata_only=metadata_only), part=part)


def _objects(reads: Reads, inventory: Inventory) -> dict[ObjectRef, Answer[Json]]:
    """Of a Secret, and of what we do not declare, only the metadata is read."""
    declared = inventory.part_that_declares()
    answers = {ref: _find(reads, "objects", ref, metadata_only=ref.kind == "Secret") for ref in declared}
    for part, refs in inventory.left_to_others.items():
        for ref in (ref for ref in refs if ref not in declared):
            answers[ref] = _find(reads, "undeclared", ref, metadata_only=True, part=part)
    return answers


def _named_by_pods(
    reads: Reads, config: ClusterSettings, declared: Collection[ObjectRef]
) -> dict[ObjectRef, Answer[list[Json | None]]]:
    """Each answer is in a list, to tell an object that does not exist from a read that failed."""

    def read(client: Client, ref: ObjectRef) -> list[Json | None]:
        return [client.find(path_of(*ref), metadata_only=ref.kind == "Secret")]

    refs = dict.fromkeys(need.ref for need in pod_needs.needs(config) if need.ref not in declared)
    return {ref: reads.start("named_by_pods", str(ref), read, ref) for ref in refs}


def _is_retained(ref: ObjectRef, live: Json, existing: Collection[ObjectRef]) -> bool:
    """A namespace of ours is never deleted, but our objects in it are."""
    return ref.kind == "Namespace" and _owner(live).is_managed and all(each.namespace != ref.name for each in existing)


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
        allocatable=status.get("allocatable", {}),
    )


def _daemonsets_and_orphans(reads: Reads) -> tuple[list[DaemonSet], list[Orphan]]:
    """The DaemonSets come first, since they tell which pods need no look."""
    found = reads.attempt("daemonsets", "the DaemonSets", lambda _: agents.daemonsets(reads)) or []
    return found, reads.attempt("orphans", "the pods", lambda _: agents.orphans(reads, found)) or []


def _with_their_pods(reads: Reads, nodes: Sequence[Node], daemonsets: Sequence[DaemonSet]) -> list[Node]:
    misplaced: dict[str, list[str]] = {}
    for ours in (each for each in daemonsets if each.owner.ours and each.agents):
        # The DaemonSet's status counts such pods too, but a new taint does not make its controller count again.
        if barred := {node.name for node in nodes if not node.is_windows and placement.lasting_taints(ours.pod, node)}:
            occupied = reads.attempt("misplaced_pods", f"the pods of {ours.ref}", agents.nodes_with_a_pod, ours)
            for name in barred.intersection(occupied or ()):
                misplaced.setdefault(name, []).append(ours.ref.name)
    critical = [each for each in daemonsets if each.pod.get("priorityClassName") == "system-node-critical"]
    return [node._replace(critical=critical, misplaced=misplaced.get(node.name, ())) for node in nodes]


def _dns_services(client: Client) -> list[DnsService]:
    services = []
    for live in client.items(path_of("v1", "Service", constants.NAMESPACE)):
        spec = live["spec"]
        found = [address for address in spec.get("clusterIPs", []) if address != "None"]
        if found and any(port["port"] == constants.DNS_PORT for port in spec.get("ports", [])):
            services.append(DnsService(_ref("v1", "Service", live), found, spec.get("selector", {}), _owner(live)))
    return services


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
    found = []
    # Ours have the first label, and a static pod that has it counts among the orphans.
    for label in ("component",) if config.kube_proxy.declared else ("k8s-app", "component"):
        pods = client.items(_PODS, labelSelector=f"{label}={config.names.kube_proxy.name}", resourceVersion="0")
        # Where kube-proxy is meant to run, one pod tells enough, and there may be thousands.
        for pod in itertools.islice(pods, 1 if config.kube_proxy.runs else None):
            is_static = "kubernetes.io/config.mirror" in pod["metadata"].get("annotations", {})
            found.append((pod["spec"].get("nodeName", ""), is_static))
    return found


def _custom_groups(config: ClusterSettings) -> Iterator[tuple[Fact, str]]:
    if config.uses_cilium and not config.wait:
        for group in constants.CILIUM_API_VERSIONS:
            yield "cilium_kinds", group
    if scraping.needed_kinds(config):
        yield "prometheus_kinds", constants.PROMETHEUS_API_VERSION
    if config.runs_hubble_ui and config.cilium.hubble.ui.route.enable:
        yield "route_kinds", ROUTE_API_VERSION


def _missing_for_monitoring(client: Client, config: ClusterSettings) -> list[str]:
    wanted = sorted(set(scraping.other_namespaces(config).values()))
    return [name for name in wanted if not client.find(path_of("v1", "Namespace", name=name), metadata_only=True)]


def _kinds(client: Client, group: str) -> list[str]:
    return [resource["kind"] for resource in dig(client.find(f"/apis/{group}"), "resources") or ()]


def _finished(client: Client) -> Snapshot | None:
    try:
        return Snapshot.from_json((_config_map(client, constants.ROLLOUT) or {}).get(constants.ROLLOUT_KEY, ""))
    except NewerFormatError as newer:
        message = f"{_FINISHED} {newer}, so changes cannot be judged. Upgrade Eyewall."
        raise ConfigError([error("", message)]) from None
    except SnapshotError:
        # The guard falls back on the stack's own memory.
        return None


def _blocks_at_risk(client: Client, config: ClusterSettings) -> list[str]:
    if not config.uses_cilium:
        return []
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
    path = path_of("apps/v1", "DaemonSet", constants.NAMESPACE, config.names.cilium.daemon_set)
    status = dig(client.find(path) if config.uses_cilium else None, "status") or {}
    if status.get("updatedNumberScheduled", 0) >= status.get("desiredNumberScheduled", 0):
        return []
    specs = (pod["spec"] for pod in client.items(_PODS, labelSelector=selector_of(config.names.cilium.agent_selector)))
    return [(spec.get("nodeName", ""), versions.version_in_tag(spec["containers"][0]["image"])) for spec in specs]


def _node_configs(client: Client, config: ClusterSettings) -> list[NodeConfig]:
    """Each version that is served shows the same objects. One without a selector selects no node."""
    for version in reversed(constants.CILIUM_API_VERSIONS) if config.uses_cilium else ():
        with contextlib.suppress(errors.NotFoundError):
            return [
                NodeConfig(live["metadata"]["name"], keys)
                for live in client.items(path_of(version, "CiliumNodeConfig", constants.NAMESPACE))
                if (keys := dig(live, "spec", "defaults")) and dig(live, "spec", "nodeSelector") is not None
            ]
    return []
