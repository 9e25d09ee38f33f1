"""What a case asked for, beside what the running agent, the node and the API server show."""

import ipaddress
import json
import re

from sandbox.api import path
from tests.conformance import cases
from tests.conformance.rig import NODE_BLOCKS

_AGENT_HEALTH = {"typhoon": 9876, "upstream": 9879}
_OPERATOR_HEALTH, _AGENT_METRICS, _OPERATOR_METRICS = 9234, 9962, 9963
_HUBBLE_METRICS, _NODE_HEALTH = 9965, 10256


def differences(rig, case):
    """Return {topic: (asked, seen)} where the two differ. What is asked comes from the case, not from Eyewall."""
    asked = {name.removeprefix("cilium."): value for name, value in case.items()}
    status, config = rig.ask_agent("status"), rig.ask_agent("config", "--all")
    # The agent logs every option as it understood it. That is all it shows of a few.
    options = dict(re.findall(r"msg=\"  --([-a-z0-9]+)='(.*)'\"", rig.log("agent")))
    found = {
        **_routing(asked, status, config, options, rig.node),
        **_services(asked, status, config, rig),
        **_masquerade(asked, status),
        **_ranges(asked, status, config, rig),
        **_the_rest(asked, status, config, options, rig),
    }
    return {topic: (wanted, seen) for topic, (wanted, seen) in found.items() if wanted != seen}


def _pod_ranges(asked):
    return {network.version: network for network in map(ipaddress.ip_network, cases.RANGES[asked["ranges"]]["podCidr"])}


def _routing(asked, status, config, options, node):
    tunnels, protocol = asked["routingMode"] == "tunnel", asked["tunnelProtocol"]
    port = asked["tunnelPort"] or {"vxlan": 8472, "geneve": 6081}[protocol]
    devices = {link["ifname"]: link for link in json.loads(node.run("ip", "-json", "-details", "link"))}
    found = {
        "routing mode": (asked["routingMode"], status["routing"]["inter-host-routing-mode"].lower()),
        "direct routes": (asked["autoDirectNodeRoutes"], config["EnableAutoDirectRouting"]),
        "encryption": (asked["encryption"] == "wireguard", status["encryption"]["mode"] == "Wireguard"),
        "MTU": (asked["mtu"] or 1500, devices["cilium_host"]["mtu"]),
        "devices": (asked["devices"] or [], options["devices"].split()),
    }
    if tunnels:
        found["tunnel protocol"] = protocol, status["routing"]["tunnel-protocol"]
        found["tunnel port"] = port, int(options["tunnel-port"])
    if tunnels and protocol == "vxlan":  # not every kernel has Geneve devices
        found["port of the VXLAN device"] = (
            port,
            devices.get("cilium_vxlan", {}).get("linkinfo", {}).get("info_data", {}).get("port"),
        )
    if asked["legacyHostRouting"]:
        found["host routing"] = "Legacy", status["routing"]["intra-host-routing-mode"]
    return found


def _services(asked, status, config, rig):
    mode, replacement = asked["kubeProxyReplacement"], status["kube-proxy-replacement"]
    features = replacement["features"]
    node_ports = mode == "full" or (mode == "hybrid" and rig.version.startswith(("1.17.", "1.18.")))
    found = {
        "replacement": (mode == "full", replacement["mode"] == "True"),
        "socket LB": (mode != "off", features["socketLB"].get("enabled", False)),
        "socket LB for the host only": (
            mode != "off" and asked["socketLbHostNamespaceOnly"],
            features.get("bpfSocketLBHostnsOnly", False),
        ),
        "L2 announcements": (asked["l2Announcements.enable"], config["EnableL2Announcements"]),
    }
    for feature in ("nodePort", "hostPort", "externalIPs"):
        found[feature] = node_ports, features[feature].get("enabled", False)
    if node_ports:
        for choice in ("mode", "algorithm"):
            found[f"load balancer {choice}"] = asked[f"loadBalancer.{choice}"], features["nodePort"][choice].lower()
    return found


def _masquerade(asked, status):
    seen, families = status["masquerading"], _pod_ranges(asked)
    on = asked["masquerade"] != "off"
    wanted = {"ipv4": on and 4 in families, "ipv6": on and 6 in families and asked["masqueradeIpv6"]}
    found = {
        f"{family} masquerade": (wanted[family], seen.get("enabledProtocols", {}).get(family, False))
        for family in wanted
    }
    if any(wanted.values()):
        found["masquerade"] = asked["masquerade"], seen["mode"].lower()
    if asked["nativeRoutingCidr"]:
        for family, network in families.items():
            if wanted[f"ipv{family}"]:
                found[f"IPv{family} native range"] = str(network), seen[f"snat-exclusion-cidr-v{family}"]
    return found


def _ranges(asked, status, config, rig):
    families = _pod_ranges(asked)
    if asked["ipam"] == "kubernetes":
        blocks = [block for block in map(ipaddress.ip_network, NODE_BLOCKS) if block.version in families]
    else:
        masks = {4: asked["nodeMaskSize"], 6: asked["nodeMaskSizeIpv6"] or 64}
        # The operator starts with an empty cluster, so this node gets each range's first block.
        blocks = [next(network.subnets(new_prefix=masks[family])) for family, network in families.items()]
    stored = rig.api.get(path("ciliumnodes", rig.node.name))["spec"]["ipam"]["podCIDRs"]
    return {
        "IPAM": (asked["ipam"], config["IPAM"]),
        "IP families": (set(families), {family for family in (4, 6) if config[f"EnableIPv{family}"]}),
        "the agent's blocks": (
            list(map(str, blocks)),
            re.findall(r"allocated from ([0-9a-f.:/]+)", status["ipam"]["status"]),
        ),
        "blocks missing from the CiliumNode": (set(), set(map(str, blocks)) - set(stored)),
    }


def _the_rest(asked, status, config, options, rig):
    sockets = [line.split() for line in rig.node.run("ss", "-Hltnp").splitlines() if '"cilium-' in line]
    listening = {int(fields[3].rpartition(":")[2]) for fields in sockets}
    ports = {
        **{port: naming == asked["naming"] for naming, port in _AGENT_HEALTH.items()},
        **dict.fromkeys((_OPERATOR_HEALTH, _AGENT_METRICS, _OPERATOR_METRICS), True),
        _HUBBLE_METRICS: asked["hubble.enable"] and asked["hubble.metrics"] != [],
        _NODE_HEALTH: asked["kubeProxyReplacement"] == "full" and asked["kubeProxy"] == {"enable": False},
    }
    cni_files = {
        f"{asked['cniBinDir'] or '/opt/cni/bin'}/cilium-cni",
        f"{asked['cniConfDir'] or '/etc/cni/net.d'}/05-cilium.conflist",
    }
    written = rig.node.run("sh", "-c", "find /opt/cni /etc/cni /var/lib/cni -name '*cilium*' || true")
    qps = asked["apiClientQps"]
    found = {
        "ports": ({port for port, wanted in ports.items() if wanted}, listening & set(ports)),
        "cluster": (("east", asked["clusterId"] or 0), (config["ClusterName"], config["ClusterID"])),
        "Hubble": (asked["hubble.enable"], status["hubble"].get("state") != "Disabled"),
        "BGP": (asked["bgpControlPlane"], config["EnableBGPControlPlane"]),
        "cgroup root": (asked["cgroupRoot"] or "/run/cilium/cgroupv2", config["CGroupRoot"]),
        "CNI files": (cni_files, set(written.split())),
        "exclusive CNI": (asked["cniExclusive"], options["cni-exclusive"] == "true"),
        "Envoy's own pods": (asked["envoy.daemonSet"], config["ExternalEnvoyProxy"]),
        "policies' Secrets": (asked["policySecrets"], options["enable-policy-secrets-sync"] == "true"),
        # Only `build-config` writes this key.
        "overrides": (asked["nodeConfigs"], "config-sources-overrides" in rig.agents_keys()),
        "source address verification": (True, config["EnableSourceIPVerification"]),
    }
    if qps:
        found["API rate"] = qps, float(options["k8s-client-qps"])
    if burst := asked["apiClientBurst"] or (qps and 2 * qps):
        found["API burst"] = burst, int(options["k8s-client-burst"])
    if asked["apiServerUrls"]:
        found["API servers"] = rig.cluster.plane.url, options["k8s-api-server-urls"]
    return found
