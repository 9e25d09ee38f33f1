"""`convert --from helm` on what the real Helm prints of a release of the official chart."""

import json

import pytest
import yaml

from eyewall.cli.convert.draft import nested
from eyewall.cli.convert.helm import defaults
from eyewall.cli.convert.values import leaves
from sandbox import crds
from sandbox.control_plane import ControlPlane
from tests.chart import intended, official
from tests.unit.convert.support import Converter, tree

_BASE = {"k8sServiceHost": "api.example.com", "k8sServicePort": 6443, "kubeProxyReplacement": True}
_UNDER_A_FEATURE = {"hubble.relay.enabled": True, "hubble.metrics.enabled": ["drop"], "prometheus.enabled": True}
_VALUES = {
    "none": {},
    "usual": tree(
        {
            **_BASE,
            "ipam.mode": "kubernetes",
            "encryption.enabled": True,
            "encryption.type": "wireguard",
            "bpf.lbMapMax": 1_000_000,
            "image.repository": "mirror.example.com/cilium",
            "operator.replicas": 2,
            "operator.tolerations": [{"operator": "Exists", "key": "example.com/role"}],
            "hubble.relay.enabled": True,
            "hubble.ui.enabled": True,
        }
    ),
    "with losses": tree({**_BASE, "tolerations": None, "extraInitContainers": [{"name": "a", "image": "b"}]}),
}
_FORMS = (("--all",), ("--all", "--output=yaml"), ("--all", "--output=json"), (), ("--output=json",))


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("plane")) as plane:
        crds.register_prometheus_crds(plane.api)
        yield plane


@pytest.fixture
def helm(plane):
    return official.helm_on(plane)


def _prepare_feature(plane, name):
    """Make the objects that the feature needs, and return its values."""
    feature = intended.read_feature(name)
    for each in feature.objects:
        plane.api.apply(each)
    return nested(dict(leaves(tree(_BASE | _UNDER_A_FEATURE))) | dict(leaves(feature.values)))


@pytest.mark.parametrize("name", [*_VALUES, *intended.FEATURES])
def test_every_form_of_helm_get_values_gives_the_users_stack_file(plane, helm, tmp_path, name):
    values = _VALUES[name] if name in _VALUES else _prepare_feature(plane, name)
    convert = Converter(tmp_path)
    version = yaml.safe_load(helm("show", "chart", official.CHART))["version"]
    answers = [f"cilium.version={version}"]
    expected = convert("helm", json.dumps(values), answers=answers)
    helm.install(official.RELEASE, official.CHART, values, "--reset-values", "--no-hooks")
    for flags in _FORMS:
        result = convert("helm", helm("get", "values", official.RELEASE, *flags), answers=answers)
        assert (result.text, result.status) == (expected.text, expected.status), flags
    assert expected.text.startswith("# INCOMPLETE" if name == "with losses" else "config:"), expected.report


def test_the_table_holds_the_charts_defaults(helm):
    version = yaml.safe_load(helm("show", "chart", official.CHART))["version"]
    release = next((each for each in defaults.releases() if str(each) == version), None)
    if release is None:
        pytest.skip("the table was made from another patch release")
    stated = dict(leaves(yaml.safe_load(helm("show", "values", official.CHART))))
    assert {keys: defaults.of(release).get(keys, "missing") for keys in stated} == stated
