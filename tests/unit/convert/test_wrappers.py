"""The deployment tools' objects: each gives the chart's version, and merges its values as the tool does."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.unit.convert.support import Converter
from tests.unit.support import seeded

RELEASE = "1.17.18"
WIREGUARD = {"encryption": {"enabled": True, "type": "wireguard"}}


def mtu(number):
    return {"MTU": number}


def kube(kind, name="cilium", **spec):
    return {"apiVersion": "example.com/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def flux(**spec):
    return kube("HelmRelease", chart={"spec": {"chart": "cilium", "version": RELEASE}}, **spec)


def argo(**helm):
    return kube("Application", source={"chart": "cilium", "targetRevision": RELEASE, "helm": helm})


def k3s(**spec):
    return kube("HelmChart", chart="cilium", version=RELEASE, **spec)


def kustomization(**chart):
    return {"helmCharts": [{"name": "traefik"}, {"name": "cilium", "version": RELEASE, **chart}]}


def helmfile(**release):
    ours = {"name": "network", "chart": "cilium/cilium", "version": RELEASE, **release}
    return {"releases": [{"name": "dns", "chart": "coredns/coredns", "values": ["dns.yaml"]}, ours]}


def config_map(name, **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


@pytest.fixture
def named(convert, tmp_path):
    """Convert files, which are given by name."""

    def run(files):
        for name, data in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(data if isinstance(data, str) else yaml.safe_dump(data))
        return convert("helm", *(tmp_path / name for name in files))

    return run


FROM_MAP = [{"kind": "ConfigMap", "name": "net"}]
GENERATOR = {"configMapGenerator": [{"name": "net", "files": ["values.yaml=./a.yaml"]}]}
PARENT = {"apiVersion": "v2", "dependencies": [{"name": "cilium", "alias": "cni", "version": RELEASE}]}
SET = [{"name": "MTU", "value": 1400}]
# In each, the tool ends up with an MTU of 1400.
ORDERS = {
    "flux: inline over ConfigMap": {
        "r": flux(valuesFrom=FROM_MAP, values=mtu(1400)),
        "m": config_map("net", **{"values.yaml": "MTU: 1"}),
    },
    "flux: generated ConfigMap": {"r": flux(valuesFrom=FROM_MAP), "k": GENERATOR, "a.yaml": mtu(1400)},
    "flux: a file for a Secret": {"r": flux(valuesFrom=[{"kind": "Secret"}], values=mtu(1400)), "a": mtu(1)},
    "flux: targetPath over inline": {
        "r": flux(valuesFrom=[{**FROM_MAP[0], "valuesKey": "size", "targetPath": "MTU"}], values=mtu(1)),
        "m": config_map("net", size="1400"),
    },
    "flux: a patch that is a release": {
        "p.yaml": kube("HelmRelease", values=mtu(1400)),
        "k": {"resources": ["r"], "patches": [{"path": "p.yaml"}]},
        "r": flux(values=mtu(1)),
    },
    "argo: files in its order": {
        "r": argo(valueFiles=["$v/x/b.yaml", "a.yaml"]),
        "a.yaml": mtu(1400),
        "b.yaml": mtu(1),
    },
    "argo: files of one name": {
        "r": argo(valueFiles=["base/v.yaml", "prod/v.yaml"]),
        "prod/v.yaml": mtu(1400),
        "base/v.yaml": mtu(1),
    },
    "argo: parent chart": {
        "r": kube("Application", source={"path": "apps/cilium", "helm": {"valuesObject": {"cni": mtu(1400)}}}),
        "values.yaml": {"cni": mtu(1)},
        "Chart.yaml": PARENT,
    },
    "argo: a set of applications": {
        "r": kube("ApplicationSet", template={"spec": argo(valuesObject=mtu(1400))["spec"]})
    },
    "k3s: config over chart": {
        "c": kube("HelmChartConfig", valuesContent="MTU: 1400"),
        "r": k3s(valuesContent="MTU: 1"),
    },
    "k3s: set over config": {"r": k3s(set=mtu(1400)), "c": kube("HelmChartConfig", valuesContent="MTU: 1")},
    "k3s: an archive": {"r": kube("HelmChart", chart=f"https://example.com/cilium-{RELEASE}.tgz", values=mtu(1400))},
    "kustomize: override": {"k": kustomization(valuesFile="a.yaml", valuesInline=mtu(1400)), "a.yaml": mtu(1)},
    "kustomize: merge": {
        "a.yaml": mtu(1400),
        "k": kustomization(valuesFile="a.yaml", valuesInline=mtu(1), valuesMerge="merge"),
    },
    "kustomize: replace": {
        "k": kustomization(valuesFile="a.yaml", valuesInline=mtu(1400), valuesMerge="replace"),
        "a.yaml": WIREGUARD,
    },
    "kustomize: additional": {
        "k": kustomization(additionalValuesFiles=["a.yaml"], valuesInline=mtu(1)),
        "a.yaml": mtu(1400),
    },
    "helmfile: values in order": {"h": helmfile(values=["../x/a.yaml", mtu(1400)]), "a.yaml": mtu(1)},
    "helmfile: set over values": {"h": helmfile(set=SET, values=[mtu(1)])},
    "helmfile: several documents": {"h": "environments: {prod: {}}\n---\n" + yaml.safe_dump(helmfile(set=SET))},
    "parent chart": {"values.yaml": {"cni": mtu(1400), "other": mtu(1)}, "Chart.yaml": PARENT},
    "a copy of the chart": {
        "values.yaml": mtu(1400),
        "Chart.yaml": {"apiVersion": "v2", "name": "cilium", "version": RELEASE, "appVersion": RELEASE},
    },
    "kustomize: a generator": {
        "kustomization.yaml": {"generators": ["g.yaml"]},
        "g.yaml": kube("HelmChartInflationGenerator") | kustomization(valuesFile="a.yaml")["helmCharts"][1],
        "a.yaml": mtu(1400),
    },
    "a list of objects": {"l": {"apiVersion": "v1", "kind": "List", "items": [flux(values=mtu(1400))]}},
}


@pytest.fixture(scope="module")
def plain_stack_file(tmp_path_factory):
    convert = Converter(tmp_path_factory.mktemp("plain"))
    return convert("helm", mtu(1400), answers=[f"cilium.version={RELEASE}"]).text


@pytest.mark.parametrize("case", ORDERS)
def test_values_merge_in_the_tools_order_not_in_that_of_the_files(named, plain_stack_file, case):
    result = named(ORDERS[case])
    assert (result.status, result.text) == (0, plain_stack_file), result.report


@pytest.mark.parametrize(
    "wrapper",
    [kustomization(valuesInline=WIREGUARD), kube("HelmChartConfig", valuesContent=yaml.safe_dump(WIREGUARD))],
    ids=["kustomize", "k3s"],
)
def test_a_wrapper_beside_a_file_of_values_keeps_its_own(named, wrapper):
    cilium = named({"values.yaml": mtu(1400), "wrapper.yaml": wrapper}).config.cilium
    assert (cilium.mtu, cilium.encryption) == (1400, "wireguard")


UNREAD = {
    "spec.valuesFrom[0]": flux(valuesFrom=FROM_MAP),
    "spec.valuesFrom[0] (devices)": flux(valuesFrom=[{"kind": "Secret", "targetPath": "devices"}]),
    "spec.postRenderers": flux(postRenderers=[{"kustomize": {}}]),
    "spec.source.helm.valueFiles[0]": argo(valueFiles=["a.yaml"]),
    "spec.source.path": kube("Application", source={"path": "apps/cilium"}),
    "spec.valuesSecrets[0]": k3s(valuesSecrets=[{"name": "a", "keys": ["b"]}]),
    "spec.valuesContent": k3s(valuesContent="ENC[AES256_GCM,data:abc]"),
    "spec.set.devices[1]": k3s(set={"devices[1]": "eth1"}),
    "helmCharts[1].valuesFile": kustomization(valuesFile="a.yaml"),
    "patches[0]": {**kustomization(), "patches": [{"patch": "[]"}]},
    "releases[1].values[0]": helmfile(values=["{{ .Environment.Name }}.yaml"]),
    "releases[1].secrets[0]": helmfile(secrets=["a.yaml"]),
    "releases[1].inherit[0]": helmfile(inherit=[{"template": "base"}]),
    "releases[1].jsonPatches": helmfile(jsonPatches=[{}]),
}


@pytest.mark.parametrize("path", UNREAD)
def test_a_source_that_was_not_read_is_a_grave_loss(named, path):
    result = named({"wrapper.yaml": UNREAD[path]})
    assert (result.status, result.text.splitlines()[1]) == (1, f"#   {path}")


def test_another_file_does_not_stand_in_for_a_named_one(named):
    assert named({"k": kustomization(valuesFile="prod.yaml"), "common.yaml": mtu(1400)}).status == 1


def test_values_in_an_unknown_object_are_a_grave_loss(named):
    result = named({"a": mtu(1400), "b": kube("HelmChartProxy", chartName="cilium", valuesTemplate="MTU: 1")})
    assert (result.status, result.about("HelmChartProxy/cilium")[:10]) == (1, "unresolved")


def test_a_helmfile_with_control_flow_is_refused_as_a_template(named):
    result = named({"h": "releases:\n{{- if .Values.cni }}\n  - name: cilium\n{{- end }}\n"})
    assert (result.status, result.text, "Templates are not evaluated" in result.report) == (1, "", True)


def test_a_release_in_another_namespace_is_told(named):
    assert named({"r": flux(targetNamespace="cilium")}).about("spec.targetNamespace").startswith("changes")


def test_rke2s_chart_has_its_own_defaults_and_numbers(named):
    stated = {"global.clusterCIDR": "10.42.0.0/16,fd42::/56", "global.serviceCIDR": "10.43.0.0/16,fd43::/112"}
    chart = kube("HelmChart", "rke2-cilium", set=stated | {"global.systemDefaultRegistry": "mirror.example.com"})
    chart["metadata"]["annotations"] = {"helm.cattle.io/chart-url": "https://example.com/rke2-cilium-1.18.203.tgz"}
    result = named({"c": kube("HelmChartConfig", "rke2-cilium", valuesContent="MTU: 1400"), "r": chart})
    expected = {
        "mtu": "1400",
        "ipam": "kubernetes",
        "enable-hubble": "false",
        "cni-chaining-mode": "portmap",
        "cni-exclusive": "false",
        "external-envoy-proxy": "false",
        "set-cilium-node-taints": "false",
    }
    assert ({key: result.options.get(key) for key in expected}, result.status) == (expected, 0)
    assert result.config.cilium.chaining.portmap_image.startswith("mirror.example.com/rancher/hardened-cni-plugins:")
    assert "cilium.chaining.portmapImage" in result.asked
    assert result.ranges == ["10.42.0.0/16", "fd42::/56", "10.43.0.0/16", "fd43::/112"]
    assert result.config.image("cilium_agent") == "mirror.example.com/rancher/mirrored-cilium-cilium:v1.18.2"


def test_a_value_wins_over_rke2s_default_even_if_it_is_ciliums(named):
    result = named({"r": kube("HelmChart", chart="rke2-cilium", version="1.17.000", set={"hubble.enabled": "true"})})
    assert (str(result.config.cilium.version), result.config.cilium.hubble.enable) == ("1.17.0", True)


def _places(data, parents=()):
    members = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for key, member in members:
        yield (*parents, key)
        yield from _places(member, (*parents, key))


@seeded(20)
@given(data=st.data())
def test_a_damaged_wrapper_is_converted_or_refused(named, data):
    whole = data.draw(st.sampled_from([*ORDERS.values(), *({"w": each} for each in UNREAD.values())]))
    branch = files = yaml.safe_load(yaml.safe_dump(whole))
    *parents, last = data.draw(st.sampled_from(list(_places(files))))
    for key in parents:
        branch = branch[key]
    branch[last] = data.draw(st.sampled_from([None, 1, True, "", "a", "{{ a }}", [], [[]], [None], {}, {1: 2}]))
    result = named(files)
    assert result.config is not None or (result.status == 1 and result.report)
