"""Seeded properties of the model and its parsers."""

import contextlib
import ipaddress
import itertools

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.config import ClusterConfig, ConfigError, addresses, base, cilium_keys, corefile, versions
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.cilium_options.table import OPTIONS
from eyewall.config.model import ClusterSettings
from tests.unit.support import DUAL_STACK, ENDPOINT, IPV6_ONLY, seeded

# Keys that only follow other settings, and that `extraConfig` may set otherwise.
FOLLOWERS = {
    "bpf-lb-dsr-dispatch",
    "dnsproxy-enable-transparent-mode",
    "enable-source-ip-verification",
    "hubble-prefer-ipv6",
    "prefer-ipv6",
    "underlay-protocol",
}
PATHS = [path for path, _ in base.walk(ClusterSettings)]
WORDS = ["", "off", "10.3.0.1", "10.3.0.0/16", "10.3.0.0/31", "::/0", "fd00::/126", "1.20.5", "talos", "a.example"]
scalars = (
    st.none() | st.booleans() | st.integers(-1, 70000) | st.floats() | st.sampled_from(WORDS) | st.text(max_size=8)
)
anything = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4) | st.integers(), inner, max_size=2),
)
ports = st.integers(1, 65535)
ips = st.ip_addresses().filter(lambda address: not getattr(address, "ipv4_mapped", None))
host_names = st.from_regex(r"[a-z]{1,8}(\.[a-z][a-z0-9]{0,5}){0,3}", fullmatch=True)
private_ranges = st.builds(
    lambda block, prefix: ipaddress.ip_network((f"10.{block}.0.0", prefix), strict=False),
    st.integers(0, 15),
    st.integers(12, 22),
)
cilium_choices = st.fixed_dictionaries(
    {"version": st.sampled_from([str(series.newest) for series in versions.CILIUM_SERIES.values()])},
    optional={
        "kubeProxyReplacement": st.sampled_from(["hybrid", "full", "off"]),
        "routingMode": st.just("native"),
        "nativeRoutingCidr": st.sampled_from(["10.0.0.0/8", ["10.0.0.0/8", "fd00::/8"]]),
        "tunnelProtocol": st.just("geneve"),
        "encryption": st.just("wireguard"),
        "ipam": st.just("kubernetes"),
        "mtu": st.just(1450),
        "devices": st.just("eth+"),
        "masquerade": st.sampled_from(["bpf", "iptables", "off"]),
        "loadBalancer": st.sampled_from([{"mode": "dsr"}, {"algorithm": "maglev"}]),
        "socketLbHostNamespaceOnly": st.just(True),
        "bgpControlPlane": st.just(True),
        "apiClientQps": st.just(20),
        "privileged": st.just(False),
    },
)
plausible = st.builds(
    lambda ranges, distribution, cilium: {**ENDPOINT, **ranges, "distribution": distribution, "cilium": cilium},
    st.sampled_from([{}, DUAL_STACK, IPV6_ONLY]),
    st.sampled_from(["typhoon", "kubeadm", "talos", "k3s"]),
    cilium_choices,
)


def accepted(settings):
    try:
        return ClusterConfig(**settings)
    except ConfigError:
        hypothesis.reject()


@seeded(400)
@given(st.lists(st.tuples(st.sampled_from(PATHS), anything), max_size=4))
def test_any_input_is_accepted_or_refused_with_reasons(assignments):
    settings = {}
    for path, value in assignments:
        *parents, key = path.split(".")
        place = settings
        for parent in parents:
            if not isinstance(place.get(parent), dict):
                place[parent] = {}
            place = place[parent]
        place[key] = value
    try:
        assert all(problem.severity == "warning" for problem in ClusterConfig(**settings).warnings)
    except ConfigError as refusal:
        assert refusal.problems[0].severity == "error"
        assert all(problem.setting and problem.message for problem in refusal.problems)


@seeded(100)
@given(plausible)
def test_a_dump_reads_back_the_same(settings):
    config = accepted(settings)
    assert ClusterConfig(**config.model_dump(mode="json")) == config


@seeded(150)
@given(plausible)
def test_no_dead_key_is_rendered(settings):
    config = accepted(settings)
    assert cilium_options(config).keys() <= cilium_keys.keys_of(config.cilium.version.series).keys()


@seeded(100)
@given(plausible)
def test_extra_config_cannot_overrule_a_typed_setting(settings):
    ours, defaults = cilium_options(accepted(settings)), cilium_options(ClusterConfig())
    moved = {key for key in ours.keys() | defaults.keys() if ours.get(key) != defaults.get(key)}
    assert moved - FOLLOWERS <= {option.key for option in OPTIONS if option.setting or option.raw == "refused"}


@seeded(150)
@given(plausible, st.sampled_from(["kubeProxy", "coredns"]))
def test_disabling_an_addon_is_always_valid(settings, addon):
    accepted(settings)
    assert not ClusterConfig(**settings, **{addon: {"enable": False}}).model_dump()[addon]["enable"]


@seeded(150)
@given(private_ranges, private_ranges, private_ranges)
def test_ranges_are_accepted_exactly_when_they_are_apart(pods, services, nodes):
    apart = not any(one.overlaps(other) for one, other in itertools.combinations((pods, services, nodes), 2))
    with contextlib.nullcontext() if apart else pytest.raises(ConfigError, match="overlaps"):
        config = ClusterConfig(podCidr=pods, serviceCidr=services, nodeCidrs=[nodes])
        assert config.node_capacity == len(list(pods.subnets(new_prefix=24)))
        assert config.dns_service_ip == services[10]


@seeded(200)
@given(host_names | ips.map(str), ports)
def test_a_server_reads_the_same_in_every_form(host, port):
    joined = addresses.join_host_port(host, port)
    assert addresses.parse_server(joined) == addresses.parse_server(f"https://{joined}/") == (host, port)
    assert addresses.parse_server(host) == (host, None)


@seeded(100)
@given(ips, ports)
def test_a_resolver_reads_back(address, port):
    assert addresses.parse_resolver(str(addresses.Resolver(address, port))) == (address, port)


@seeded(100)
@given(private_ranges, private_ranges)
def test_a_span_overlaps_as_its_range_does(one, other):
    span = addresses.parse_block(f"{one[0]} - {one[-1]}")
    assert span.overlaps(addresses.parse_block(str(other))) == one.overlaps(other)


@pytest.mark.parametrize(
    "parse",
    [
        addresses.parse_address,
        addresses.parse_network,
        addresses.parse_server,
        addresses.parse_resolver,
        addresses.parse_block,
        versions.parse_version,
    ],
)
@seeded(150)
@given(
    st.lists(st.sampled_from([*"[]:./-%\n 0", "10", "::1", "fe80", "10.0.0.0", "1.2.3", "https://", "a"]), max_size=6)
)
def test_a_parser_refuses_or_reads_its_own_output_back(parse, pieces):
    try:
        value = parse("".join(pieces))
    except ValueError as refusal:
        assert str(refusal).endswith(".")
    else:
        assert parse(str(value)) == value
        assert not set(str(value)) & set("\n %")


@seeded(300)
@given(
    st.lists(
        st.sampled_from(["a.example {", "b.example {", "hosts {", "}", "log", 'log "}"', "# }", "{", '"']), max_size=7
    )
)
def test_an_accepted_server_block_ends_where_it_began(lines):
    try:
        zones = corefile.zones_of("\n".join(lines))
    except ValueError:
        return
    depths = list(itertools.accumulate(line.endswith(" {") - (line == "}") for line in lines))
    assert (min(depths), depths[-1]) == (0, 0)
    assert len(zones) == sum(line.endswith(" {") and depth == 1 for line, depth in zip(lines, depths, strict=True))
