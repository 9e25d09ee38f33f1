"""What a takeover would take from the chart's install, and how its differences are shown."""

import pytest

from eyewall.changes.adoption import agent_settings, chart_checks, features
from eyewall.changes.adoption.chart_checks import Programs
from eyewall.changes.adoption.differences import HIDDEN, differences
from eyewall.changes.adoption.digest import digest
from eyewall.changes.adoption.install import Install, pod_of
from tests.installs import others
from tests.installs.typhoon import manifest
from tests.unit.support import config


def install(*more, keys=(), agent=(), **pod):
    found = Install([*others.cilium_chart(), *more])
    found.find("ConfigMap", "cilium-config")["data"].update(keys)
    spec = pod_of(found.agents)
    spec["containers"][0].update(agent)
    for field, items in pod.items():
        spec[field] = [*spec.get(field, ()), *items]
    return found


def building_with(flag):
    return install(initContainers=[{"name": "config", "command": ["cilium-dbg", "build-config", flag]}])


def test_a_plain_install_and_a_flag_for_a_key_can_be_carried():
    assert features.unsupported(install(agent={"args": ["--debug=true"]}, keys={"enable-ipsec": "false"})) == []


@pytest.mark.parametrize(
    ("found", "name"),
    [
        (install(keys={"clustermesh-enable-mcs-api": "true"}), "Cluster Mesh"),
        (install(keys={"enable-ingress-controller": "true", "enable-gateway-api": "true"}), None),
        (install(agent={"args": ["--enable-ipsec"]}), "IPsec"),
        (install(keys={"ipam": "eni"}), "cloud IPAM"),
        (install(manifest("Secret", "cilium-clustermesh")), "Cluster Mesh"),
        (install(manifest("Secret", "hubble-server-certs")), "certificates of your own"),
        (install(volumes=[{"name": "ip-masq-agent"}]), "ip-masq-agent"),
        (install(volumes=[{"name": "mine"}]), "an extra volume"),
        (install(volumes=[{"name": "bpf-maps", "hostPath": {"path": "/bpf"}}]), "another path on the node"),
        (install(containers=[{"name": "logs"}]), "a sidecar"),
        (install(agent={"env": [{"name": "HTTPS_PROXY", "value": "me:hunter2@proxy"}]}), "an extra variable"),
        (install(agent={"args": ["--unheard-of=hunter2"]}), "an extra argument"),
        (install(initContainers=[{"name": "install-more"}]), "an extra init container"),
        (building_with("--source=config-map:cilium-config,cilium-node-config"), None),
        (building_with("--source=config-map:cilium-config,node"), "other sources of settings"),
        (building_with("--allow-config-keys=mtu"), "other sources of settings"),
        (building_with("--deny-config-keys=mtu"), "other sources of settings"),
    ],
)
def test_what_cannot_be_carried_is_named_without_its_value(found, name):
    assert [each.name for each in features.unsupported(found)] == ([name] if name else [])
    assert "hunter2" not in str(list(chart_checks.unsupported(found)))


def test_the_cni_folders_must_stay():
    found = install(volumes=[{"name": "cni-path", "hostPath": {"path": "/home/bin/"}}])
    (problem,) = chart_checks.moved_folders(found, config())
    assert 'Set cilium.cniBinDir to "/home/bin/"' in str(problem)
    assert not list(chart_checks.moved_folders(found, config(cilium={"cniBinDir": "/home/bin"})))


@pytest.mark.parametrize(("keys", "refused"), [({}, ["cilium.extraConfig.enable-sctp"]), ({"enable-sctp": "true"}, [])])
def test_a_key_that_a_flag_sets_must_be_in_the_file(keys, refused):
    settings = config(naming="upstream")
    running, declared = (
        Programs(each.agents, each.operator, each.find("ConfigMap", "cilium-config"))
        for each in (install(agent={"args": ["--enable-sctp"]}, keys={"debug": "true"}), install(keys=keys))
    )
    changes = agent_settings.differences(running.effective(settings), declared.effective(settings))
    assert [each.setting for each in chart_checks.dropped_overrides(running, changes, settings)] == refused


@pytest.mark.parametrize(
    "holding",
    [
        lambda secret: {"data": {"api-token": secret}},
        lambda secret: {"data": {"endpoint": f"https://me:{secret}@example.com"}},
        lambda secret: {"env": [{"name": "DB_PASSWORD", "value": secret}]},
        lambda secret: {"args": [f"--token={secret}"]},
    ],
)
def test_what_may_be_a_secret_is_not_shown(holding):
    for new in (holding("hunter3"), {}):
        text = "\n".join(differences(holding("hunter2"), new))
        assert HIDDEN in text
        assert "hunter" not in text


def test_the_digest_names_what_changes_and_folds_the_mechanics():
    def side(verbs, image, probe):
        container = {"name": "agent", "image": image, "livenessProbe": probe}
        rules = [{"resources": ["nodes"], "verbs": verbs}]
        return {"rules": rules, "spec": {"template": {"spec": {"containers": [container]}}}}

    assert list(digest(side(["get", "list"], "a:1", {"exec": {}}), side(["list"], "a:2", {}))) == [
        "- rights on nodes",
        '~ pod.containers[agent].image: "a:1" -> "a:2"',
        "~ pod, rewritten: livenessProbe",
    ]
    assert not list(digest(side(["get", "list"], "a:1", {}), side(["list", "get"], "a:1", {})))


@pytest.mark.parametrize(("new", "line"), [('{"b": 2,\n"a": 1}', "another layout"), ('{"a": 1}', "->"), ("{", "->")])
def test_json_is_compared_by_what_it_says(new, line):
    (shown,) = digest({"data": {"envoy.json": '{"a":1,"b":2}'}}, {"data": {"envoy.json": new}})
    assert line in shown
