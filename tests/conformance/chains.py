"""Chaining, the ip-masq-agent and the restart of unmanaged pods, laid over cases that the real agent starts on anyway.

As factors of their own they would add rows, since each fits only some of the other settings.
"""

import json
import re

from eyewall.config import ClusterConfig, ConfigError
from tests.conformance import cases

_RANGES = ["10.0.0.0/8", "192.0.2.0/25", "fd00::/8"]
# The fussiest come first, since each takes the first free case that accepts it.
FEATURES = (
    {"ipMasqAgent": {"enable": True, "nonMasqueradeCidrs": _RANGES, "masqueradeLinkLocal": True}},
    {"chaining": {"mode": "aws-cni", "routeMtu": True}, "unmanagedPods": {"intervalSeconds": 60, "selector": "*"}},
    {"chaining": {"mode": "generic-veth", "target": "their-network", "externalRouting": True}},
    {"chaining": {"mode": "portmap"}, "removeAwsRules": True, "unmanagedPods": {"restart": False}},
)
_OTHER_FILE = "10-other.conflist"
_NETWORKS = {"aws-cni": "aws-cni", "generic-veth": "their-network"}


def settings_of(case, feature, base):
    settings = cases.settings_of(case, base)
    return settings | {"cilium": settings["cilium"] | feature}


def spread_over(rows, base):
    """For each case, one of the features or nothing."""

    def accepts(case, feature):
        # A case that needs more of the kernel may never start.
        if cases.kernel_limit(case):
            return False
        try:
            return bool(ClusterConfig(**settings_of(case, feature, base)))
        except ConfigError:
            return False

    chosen = [{}] * len(rows)
    for feature in FEATURES:
        place = next((n for n, case in enumerate(rows) if not chosen[n] and accepts(case, feature)), None)
        assert place is not None, f"no free case accepts {feature}"
        chosen[place] = feature
    return chosen


def _mode(feature):
    return feature.get("chaining", {}).get("mode", "none")


def _conf_dir(case):
    return case["cilium.cniConfDir"] or "/etc/cni/net.d"


def preparation(case, feature):
    """Shell text that leaves on the node what another CNI would have."""
    script = """
        iptables -t nat -N AWS-SNAT-CHAIN-0
        iptables -t nat -A POSTROUTING -d 203.0.113.1 -j AWS-SNAT-CHAIN-0
        iptables -t nat -N SOMEONE-ELSES
    """
    if network := _NETWORKS.get(_mode(feature)):
        theirs = json.dumps({"cniVersion": "0.4.0", "name": network, "plugins": [{"type": "theirs"}]})
        script += f"mkdir -p {_conf_dir(case)}; echo '{theirs}' >{_conf_dir(case)}/{_OTHER_FILE}\n"
    return script


def differences(rig, case, feature):
    """Return {topic: (asked, seen)} where the two differ."""
    agent, operator = (_options(rig.log(program)) for program in ("agent", "operator"))
    mode, asked, pods = _mode(feature), feature.get("chaining", {}), feature.get("unmanagedPods", {})
    written = json.loads(rig.node.run("sh", "-c", f"cat {_conf_dir(case)}/05-cilium.conflist || echo '{{}}'"))
    plugins = {"none": ["cilium-cni"], "portmap": ["cilium-cni", "portmap"]}.get(mode, ["theirs", "cilium-cni"])
    files, rules = rig.node.run("ls", _conf_dir(case)).split(), rig.node.run("iptables-save", "-t", "nat")
    seconds = pods.get("intervalSeconds", 15) if pods.get("restart", True) else 0
    found = {
        "CNI plugins": (plugins, [plugin["type"] for plugin in written.get("plugins", ())]),
        "the other CNI's file": (mode in _NETWORKS, _OTHER_FILE in files),
        "route to the node's block": (mode not in _NETWORKS, agent["enable-local-node-route"] == "true"),
        "health endpoint": (mode not in _NETWORKS, agent["enable-endpoint-health-checking"] == "true"),
        "external routing": ("externalRouting" in asked, agent["cni-external-routing"] == "true"),
        "routes' MTU": ("routeMtu" in asked, agent["enable-route-mtu-for-cni-chaining"] == "true"),
        "the AWS CNI's rules": (("removeAwsRules" not in feature, True), ("AWS-SNAT" in rules, "ELSES" in rules)),
        "seconds between restarts": (seconds, _seconds(operator["unmanaged-pod-watcher-interval"])),
        "pods to restart": ("" if "selector" in pods else "k8s-app=kube-dns", operator["pod-restart-selector"]),
    }
    if "ipMasqAgent" in feature:
        # The agent logs each range as it fills its map.
        added = re.findall(r'msg="Adding CIDR".* cidr="?([0-9a-f.:/]+)', rig.log("agent"))
        found["ranges that are not masqueraded"] = {*_RANGES, "fe80::/10"}, set(added)
    return {topic: (wanted, seen) for topic, (wanted, seen) in found.items() if wanted != seen}


def _options(log):
    return dict(re.findall(r"msg=\"  --([-a-z0-9]+)='(.*)'\"", log))


def _seconds(text):
    minutes, seconds = re.fullmatch(r"(?:([0-9]+)m)?([0-9]+)s?", text).groups()
    return 60 * int(minutes or 0) + int(seconds)
