"""`helm get values --all` gives the same stack file as the user's own values."""

import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.cli.convert.draft import nested
from eyewall.cli.convert.helm import defaults
from eyewall.config import envoy_tags
from sandbox import chart_defaults
from tests.unit.convert.support import tree
from tests.unit.support import seeded

RELEASES = {release.series: release for release in defaults.releases()}
COMMON = {
    "kubeProxyReplacement": True,
    "k8sServiceHost": "api.example.com",
    "ipam.mode": "kubernetes",
    "hubble.relay.enabled": True,
    "hubble.ui.enabled": True,
    "gatewayAPI.enabled": True,
    "ingressController.enabled": True,
    "prometheus.enabled": True,
    "prometheus.serviceMonitor.enabled": True,
    "encryption.enabled": True,
    "encryption.type": "wireguard",
    "clustermesh.useAPIServer": True,
    "image.repository": "mirror.example.com/cilium",
    "operator.nodeSelector.role": "system",
    "operator.tolerations": [{"operator": "Exists", "key": "a"}],
    "tolerations": None,
    "cni.chainingMode": "portmap",
}


def merged(base, own):
    """As Helm does: null takes a default away."""
    result = copy.deepcopy(base)
    for key, data in own.items():
        if isinstance(data, dict) and isinstance(result.get(key), dict):
            result[key] = merged(result[key], data)
        elif data is None and result.get(key) is not None:
            del result[key]
        else:
            result[key] = data
    return result


def computed(release, own):
    return json.dumps(merged(nested(defaults.of(release)), own), sort_keys=True)


def another(default):
    return not default if isinstance(default, bool) else default + 1 if isinstance(default, int) else default


@seeded(6)
@given(data=st.data())
def test_any_values_give_the_file_that_their_computed_form_gives(convert, data):
    release = data.draw(st.sampled_from(defaults.releases()))
    table = {keys: default for keys, default in defaults.of(release).items() if default is not None}
    paths = data.draw(st.lists(st.sampled_from(sorted(table)), min_size=10, max_size=40))
    chosen = data.draw(st.lists(st.sampled_from(sorted(COMMON)), min_size=4, unique=True))
    flat = {keys: another(table[keys]) for keys in paths} | {defaults.parted(path): COMMON[path] for path in chosen}
    own = {"MTU": 1400, **nested(flat)}
    answers = [f"cilium.version={release}"]
    expected, result = (convert("helm", each, answers=answers) for each in (own, computed(release, own)))
    assert (result.text, result.status) == (expected.text, expected.status)
    assert expected.text


@pytest.mark.parametrize("series", [min(RELEASES), max(RELEASES)])
def test_the_defaults_alone_are_one_count_and_name_the_release(convert, series):
    release = RELEASES[series]
    result = convert("helm", computed(release, {}))
    assert result.text == convert("helm", {}, answers=[f"cilium.version={release}"]).text
    lines = [line for line in result.report.splitlines() if not line.startswith(("needed", "warning"))]
    assert [line.partition(":")[0] for line in lines] == ["no effect"]


def test_the_images_of_another_patch_release_are_its_defaults(convert):
    release, digest = RELEASES["1.18"], "sha256:" + "a" * 64
    tagged = ("", "operator.", "hubble.relay.", "preflight.", "clustermesh.apiserver.")
    patch = {f"{section}image.tag": "v1.18.2" for section in tagged}
    patch |= {f"{section}image.digest": digest for section in ("", "envoy.", "hubble.relay.", "preflight.")}
    patch |= {"operator.image.genericDigest": digest, "envoy.image.tag": envoy_tags.TAGS[1, 18, 2]}
    own = {"hubble.relay.enabled": True, "operator.image.repository": "mirror.example.com/operator"}
    expected = convert("helm", tree(own), answers=["cilium.version=1.18.2"])
    assert convert("helm", computed(release, tree(patch | own))).text == expected.text
    pinned = convert("helm", computed(release, tree(patch | {"image.digest": "sha256:" + "b" * 64})))
    assert pinned.config.image("cilium_agent").endswith("b" * 64)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("USER-SUPPLIED VALUES:\nMTU: 1400\n", {"MTU": 1400}),
        ("COMPUTED VALUES:\nMTU: 1400.0\n", {"MTU": 1400}),
        ("USER-SUPPLIED VALUES:\nnull\n", {}),
        ("null\n", {}),
    ],
)
def test_what_helm_prints_around_the_values_is_passed_over(convert, text, plain):
    result, expected = convert("helm", text), convert("helm", plain)
    assert (result.text, result.report) == (expected.text, expected.report)


def test_a_default_of_the_chart_that_is_not_eyewalls_is_written(convert):
    stated = {"operator.replicas": 2, "bpf.masquerade": False, "kubeProxyReplacement": "false", "envoy.enabled": True}
    cilium = convert("helm", tree(stated), answers=["naming=typhoon"]).config.cilium
    assert (cilium.operator_replicas, cilium.masquerade, cilium.kube_proxy_replacement) == (2, "iptables", "off")


def test_the_generator_keeps_paths_and_defaults_alone(tmp_path):
    for version, port in (("1.17.1", 1), ("1.18.2", 2)):
        (tmp_path / version / "templates").mkdir(parents=True)
        (tmp_path / version / "Chart.yaml").write_text(f"version: {version}")
        (tmp_path / version / "values.yaml").write_text(f"# A remark.\nport: {port}\nselector: {{a.b/c: d}}")
        template = '{{ toYaml .Values.selector }} {{ if hasKey .Values "extra" }}'
        (tmp_path / version / "templates" / "one.yaml").write_text(template)
    assert json.loads(chart_defaults.table(list(tmp_path.iterdir()))) == {
        "releases": ["1.17.1", "1.18.2"],
        "openMappings": ["selector"],
        "defaults": {"extra": {"17 18": None}, "port": {"17": 1, "18": 2}, "selector.a\\.b/c": {"17 18": "d"}},
    }
