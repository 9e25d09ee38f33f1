"""What Eyewall refuses as fatal really stops Cilium of that version."""

import itertools

import pytest

from eyewall.config import ClusterConfig, ConfigError, cilium_keys
from eyewall.config.checks import cilium_fatal
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.model import ClusterSettings
from tests.conformance import cases, fatal_examples
from tests.conformance.installation import TRIES_EVERYTHING, VERSIONS
from tests.conformance.rig import ONLY_CILIUM, on_every_version

WRONG_VALUES = {
    "identity-gc-interval": ("operator", "soon"),
    "bpf-lb-map-max": ("agent", "lots"),
    "enable-host-firewall": ("agent", "yes"),
    "bpf-map-dynamic-size-ratio": ("agent", "1%"),
}
# The oddest spellings that Eyewall accepts.
UNUSUAL_VALUES = {
    "identity-gc-interval": "1h.5m",
    "monitor-aggregation-interval": "+5000ms",
    "bpf-lb-map-max": "0x10000",
    "enable-l2-neigh-discovery": "F",
    "bpf-map-dynamic-size-ratio": " 25e-4\n",
}


def _with_raw(base, raw):
    return {**base, "cilium": {**base["cilium"], "extraConfig": raw}}


def _accepted(settings):
    try:
        return bool(ClusterConfig(**settings))
    except ConfigError:
        return False


def _breaks(rule, settings):
    return rule in cilium_fatal.broken_rules(ClusterSettings.model_validate(settings))


def _cannot_start_here(rule, settings):
    return settings["cilium"].get("encryption") == "wireguard" or rule in fatal_examples.NEVER_READY_ALONE


def _trials():
    """In CI, the versions take turns at the rules that name them all."""
    if TRIES_EVERYTHING:
        return [(version, rule) for version in VERSIONS for rule in fatal_examples.EXAMPLES]
    trials, turns = [], itertools.cycle(VERSIONS)
    for rule in fatal_examples.ROUTINE:
        bases = ({**ONLY_CILIUM, "cilium": {"version": version}} for version in VERSIONS)
        names_all = all(_breaks(rule, fatal_examples.settings_of(rule, base)) for base in bases)
        trials += [(version, rule) for version in ([next(turns)] if names_all else VERSIONS)]
    return trials


TRIALS = _trials()


def _try_everything(rig):
    def start(program, settings):
        return rig.start_alone(program, cilium_options(ClusterSettings.model_validate(settings)))

    # Dual stack, so that the node has a block of each family for any example.
    first = rig.install({**rig.base, **cases.RANGES["dual"]})
    assert first.ready, first.last_words
    outcomes = {}
    for rule in (rule for version, rule in TRIALS if version == rig.version):
        settings = fatal_examples.settings_of(rule, rig.base)
        if _breaks(rule, settings) or (_accepted(settings) and not _cannot_start_here(rule, settings)):
            outcomes[rule] = start("agent", settings)
    for key, (program, value) in WRONG_VALUES.items():
        outcomes[key] = start(program, _with_raw(rig.base, {key: value}))
    for program in cilium_keys.PROGRAMS:
        outcomes[program] = start(program, _with_raw(rig.base, UNUSUAL_VALUES))
    return rig.base, outcomes


@pytest.fixture(scope="module")
def tried(tmp_path_factory):
    return on_every_version(tmp_path_factory, _try_everything)


@pytest.fixture(params=VERSIONS)
def judged(tried, request):
    return tried[request.param].result()


@pytest.mark.parametrize(("minor", "rule"), TRIALS)
def test_a_rule_stops_the_agent_in_exactly_the_versions_that_it_names(tried, minor, rule):
    base, outcomes = tried[minor].result()
    settings = fatal_examples.settings_of(rule, base)
    if rule in outcomes and any(words in outcomes[rule].log for words in fatal_examples.KERNEL_LIMITS):
        pytest.skip("this kernel lacks the example's feature")
    if _breaks(rule, settings):
        assert not outcomes[rule].ready
        assert fatal_examples.EXAMPLES[rule][1] in outcomes[rule].log, outcomes[rule].last_words
    elif rule in outcomes:
        assert outcomes[rule].ready, outcomes[rule].last_words
    else:
        # The version lacks the example's key, or the kernel may lack its feature.
        assert not _accepted(settings) or _cannot_start_here(rule, settings)


@pytest.mark.parametrize("key", WRONG_VALUES)
def test_a_value_of_the_wrong_type_is_refused_and_would_stop_cilium(judged, key):
    base, outcomes = judged
    assert not _accepted(_with_raw(base, {key: WRONG_VALUES[key][1]}))
    assert not outcomes[key].ready
    assert f"option {key}:" in outcomes[key].log, outcomes[key].last_words


@pytest.mark.parametrize("program", cilium_keys.PROGRAMS)
def test_unusual_values_are_accepted_and_start(judged, program):
    base, outcomes = judged
    assert _accepted(_with_raw(base, UNUSUAL_VALUES))
    assert outcomes[program].ready, outcomes[program].last_words
