"""Making one set of settings from another, and every way to get hold of settings that were not checked."""

import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import eyewall.config
from eyewall import components, testing
from eyewall.config import CiliumSettings, ClusterConfig, ConfigError, IpPool, Toleration, base, distributions
from eyewall.config.model import ClusterSettings
from tests.unit.support import ENDPOINT, config, seeded

POOLS = {"lan": {"blocks": "192.0.2.0/28", "serviceSelector": {"my_label": "a"}}, "dmz": {"blocks": "198.51.100.0/28"}}


def test_derive_merges_at_every_depth_and_in_either_spelling():
    first = config(cilium={"version": "1.19.11", "load_balancer": {"algorithm": "maglev"}, "ipPools": POOLS})
    second = first.derive(cilium={"loadBalancer": {"mode": "snat"}, "ip_pools": {"lan": {"blocks": "192.0.2.16/28"}}})
    assert second == config(
        cilium={
            "version": "1.19.11",
            "loadBalancer": {"algorithm": "maglev"},
            "ipPools": POOLS | {"lan": {"blocks": "192.0.2.16/28", "serviceSelector": {"my_label": "a"}}},
        }
    )
    assert str(first.cilium.ip_pools["lan"].blocks[0]) == "192.0.2.0/28"


def test_a_settings_class_brings_only_what_it_was_given():
    first = config(cilium={"mtu": 1400, "ipPools": POOLS})
    second = first.derive(cilium=CiliumSettings(cluster_id=0, ip_pools={"lan": IpPool(blocks="192.0.2.1")}))
    assert (second.cilium.mtu, second.cilium.ip_pools["lan"].service_selector) == (1400, {"my_label": "a"})


def test_a_list_is_replaced_and_none_takes_a_key_away():
    first = config(
        nodeCidrs=["192.168.0.0/24"],
        cilium={"mtu": 1400, "extraConfig": {"debug": True, "labels": "a"}, "ipPools": POOLS},
        coredns={"replicas": 5, "tolerations": [Toleration(key="a")]},
    )
    second = first.derive(
        node_cidrs=["192.168.1.0/24"],
        cilium={"mtu": None, "extraConfig": {"debug": None, "labels": ""}, "ipPools": {"dmz": None}},
        coredns=None,
    )
    expected = {"extraConfig": {"labels": ""}, "ipPools": {"lan": POOLS["lan"]}}
    assert second == config(nodeCidrs="192.168.1.0/24", cilium=expected)


def test_derive_checks_again():
    with pytest.raises(ConfigError, match="overlaps serviceCidr"):
        config().derive(pod_cidr="10.3.0.0/16")
    with pytest.raises(ConfigError, match=r"Did you mean cilium\.mtu"):
        config().derive(cilium={"mtuu": 1400})


def test_a_default_that_follows_another_setting_keeps_following_it():
    geneve = config(cilium={"tunnelProtocol": "geneve"})
    assert (geneve.cilium.tunnel_port, geneve.derive(cilium={"tunnelProtocol": "vxlan"}).cilium.tunnel_port) == (
        6081,
        8472,
    )


DISTRIBUTIONS = st.sampled_from(sorted(distributions.PRESETS))
OWN = st.fixed_dictionaries(
    {},
    optional={
        "apiserver": st.just(ENDPOINT["apiserver"]),
        "podCidr": st.sampled_from(["10.244.0.0/16", "10.64.0.0/14"]),
        "cilium": st.sampled_from([{"privileged": False}, {"mtu": 1400}, {"hubble": {"relay": {"enable": True}}}]),
        "coredns": st.sampled_from([{"enable": True}, {"upstreams": []}, {"stubZones": {"a_b.example": "192.0.2.1"}}]),
        "kubeProxy": st.sampled_from([{"enable": False}, {"external": True}]),
    },
)


@seeded(100)
@given(OWN, DISTRIBUTIONS, DISTRIBUTIONS)
def test_nothing_of_one_preset_reaches_another(own, old, new):
    first, expected = ClusterConfig(**own, distribution=old), ClusterConfig(**own, distribution=new)
    assert first.model_dump(exclude_unset=True).keys() == {*own, "distribution"}
    assert first.derive(distribution=new) == expected
    assert first.model_copy(update={"distribution": new}) == expected
    assert ClusterConfig(**first.model_dump(exclude_unset=True) | {"distribution": new}) == expected
    assert first.derive() == ClusterConfig(**first.model_dump()) == pickle.loads(pickle.dumps(first)) == first


def test_pydantics_unchecked_constructors_check():
    good = config()
    with pytest.raises(ConfigError, match="overlaps serviceCidr"):
        good.model_copy(update={"pod_cidr": good.service_cidr})
    with pytest.raises(ConfigError, match="overlaps serviceCidr"):
        ClusterConfig.model_construct(pod_cidr="10.3.0.0/16")
    with pytest.raises(ValueError, match="from 576 to 65535"):
        good.cilium.model_copy(update={"mtu": 5})
    with pytest.raises(ValueError, match="mtuu"):
        good.cilium.model_copy(update={"mtuu": 1400})


def test_a_subclass_with_a_constructor_of_its_own_can_be_declared_and_derived_from():
    class Regional(ClusterConfig):
        def __init__(self, region):
            super().__init__(apiserver={"host": f"{region}.example.com"})

    derived = Regional("eu").derive(cilium={"mtu": 1400})
    assert type(derived) is Regional
    assert testing.objects(derived)["ConfigMap/in-cluster"]["data"]["apiserver-host"] == "eu.example.com"


def filled_in_place(settings):
    settings.cilium.extra_config["tunnel"] = "geneve"
    return settings


def forced(settings):
    object.__setattr__(settings.cilium, "mtu", 5)
    return settings


@pytest.mark.filterwarnings("ignore:The `copy` method")
@pytest.mark.parametrize("component", ["ClusterNetwork", "Cilium", "DnsDetector", "ControlPlaneAssets"])
@pytest.mark.parametrize(
    ("spoil", "refusal"),
    [
        (filled_in_place, "was removed from Cilium"),
        (forced, "from 576 to 65535"),
        (lambda good: good.copy(update={"pod_cidr": good.service_cidr}), "overlaps serviceCidr"),
        (lambda good: ClusterSettings(**ENDPOINT, podCidr="10.3.0.0/16"), "overlaps serviceCidr"),
    ],
)
def test_no_component_declares_unchecked_settings(component, spoil, refusal):
    spoilt = spoil(copy.deepcopy(config()))
    with pytest.raises(ConfigError, match=refusal):
        testing.record(lambda: getattr(components, component)("n", spoilt))


def test_every_settings_class_is_exported():
    def subclasses(model):
        return {model, *(each for inner in model.__subclasses__() for each in subclasses(inner))}

    ours = {each for each in subclasses(base.Settings) if each.__module__.startswith("eyewall.")}
    assert eyewall.config.ClusterSettings is ClusterSettings
    for model in ours - {base.Settings, base.Shape, ClusterSettings}:
        assert getattr(eyewall.config, model.__name__) is model
        assert {model.__name__, f"{model.__name__}Dict"} <= set(eyewall.config.__all__)
