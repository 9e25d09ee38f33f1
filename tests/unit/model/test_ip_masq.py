"""The ip-masq-agent's ranges, and how they reach an agent."""

import json

import pytest

from sandbox.processes import run
from tests.unit.support import DUAL_STACK, config, containers, errors, objects, pod, warnings

NATIVE = {"routingMode": "native", "autoDirectNodeRoutes": True}
OWN_FILE = {"enable-ip-masq-agent": True, "ip-masq-agent-config-path": "/var/run/cilium/ranges"}


def on(*ranges, **cilium):
    listed = {"nonMasqueradeCidrs": list(ranges)} if ranges else {}
    return {"cilium": {"ipMasqAgent": {"enable": True, **listed}, **cilium}}


def file_of(**agent):
    return json.loads(
        objects(cilium={"ipMasqAgent": {"enable": True, **agent}})["ConfigMap/ip-masq-agent"]["data"]["config"]
    )


def test_the_file_tells_no_list_from_an_empty_one():
    assert len(file_of(masqueradeLinkLocal=True)["nonMasqueradeCIDRs"]) == 11
    assert file_of(nonMasqueradeCidrs=[], masqueradeLinkLocal=True) == {
        "nonMasqueradeCIDRs": [],
        "masqLinkLocal": True,
        "masqLinkLocalIPv6": False,
    }


@pytest.mark.parametrize("naming", ["typhoon", "upstream"])
def test_new_ranges_reach_an_agent_only_with_a_new_pod(tmp_path, naming):
    old, new = (objects(naming=naming, **on(ranges)) for ranges in ("192.0.2.0/24", "198.51.100.0/24"))
    restarted = [name for name, each in old.items() if each.get("spec") != new[name].get("spec")]
    assert restarted == ["DaemonSet/cilium"]

    spec = pod(old["DaemonSet/cilium"])
    agent, volumes = containers(spec)["cilium-agent"], {each["name"]: each for each in spec["volumes"]}
    mounts = {each["name"]: each["mountPath"] for each in agent["volumeMounts"]}
    (watched,) = (name for name, path in mounts.items() if path == "/etc/config")
    assert "emptyDir" in volumes[watched]
    (copy,) = (line for line in agent["command"][2].splitlines() if "/etc/config" in line)
    live, kept = tmp_path / "live", tmp_path / "kept"
    for folder in (live, kept):
        folder.mkdir()
    # The container starts, the ConfigMap changes, and the container starts again.
    for rendered in (old, new):
        (live / "config").write_text(rendered["ConfigMap/ip-masq-agent"]["data"]["config"])
        run(["sh", "-ec", copy.replace(mounts["ip-masq-agent"], str(live)).replace("/etc/config", str(kept))])
    assert json.loads((kept / "ip-masq-agent").read_text())["nonMasqueradeCIDRs"] == ["192.0.2.0/24"]


def test_the_raw_keys_still_give_no_config_map():
    assert "ConfigMap/ip-masq-agent" not in objects(cilium={"extraConfig": OWN_FILE})


@pytest.mark.parametrize(
    ("settings", "start"),
    [
        (on(masquerade="iptables"), "cilium.ipMasqAgent.enable: is true without BPF masquerade"),
        (on(kubeProxyReplacement="off"), "cilium.ipMasqAgent.enable: is true without BPF masquerade"),
        (on(extraConfig=OWN_FILE), "cilium.extraConfig.ip-masq-agent-config-path: names a file of your own"),
        (on("192.0.2.0/24", **NATIVE), "cilium.ipMasqAgent.nonMasqueradeCidrs: does not cover podCidr 10.20.0.0/14"),
        (on("192.0.2.0/24", nativeRoutingCidr="172.16.0.0/12"), "cilium.nativeRoutingCidr: 172.16.0.0/12 does not"),
        (on(*(f"172.16.{n // 256}.{n % 256}/32" for n in range(16384))), "cilium.ipMasqAgent.nonMasqueradeCidrs: has"),
    ],
    ids=range(6),
)
def test_refused(settings, start):
    (line,) = errors(**settings)
    assert line.startswith(start)


def test_its_ranges_can_stand_in_for_the_native_one():
    assert warnings(**on(**NATIVE)) == warnings(**on("10.0.0.0/8", nativeRoutingCidr="172.16.0.0/12", **NATIVE)) == []
    assert "fd00:20::/56" in errors(**on(masqueradeIpv6=True, **NATIVE), **DUAL_STACK)[0]
    config(**on("10.0.0.0/8", "fd00::/8", masqueradeIpv6=True, **NATIVE), **DUAL_STACK)


@pytest.mark.parametrize(
    "agent",
    [
        {"nonMasqueradeCidrs": []},
        {"enable": True, "nonMasqueradeCidrs": "fd00::/8"},
        {"enable": True, "masqueradeLinkLocalIpv6": True},
    ],
)
def test_what_has_no_effect_gets_a_warning(agent):
    (line,) = warnings(cilium={"ipMasqAgent": agent})
    assert line.startswith(f"cilium.ipMasqAgent.{list(agent)[-1]}: ")
    assert "has no effect" in line
