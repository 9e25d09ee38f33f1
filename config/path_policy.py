"""Whether the DNS detector's path probes get a network policy.

Only Cilium has a policy that allows traffic and denies none. A plain NetworkPolicy isolates the pods that it selects,
so it would either cut the detector off from all else, or allow it everything and so hide a policy that breaks DNS.
"""

from eyewall.config import cilium_keys
from eyewall.config.cilium_options.config_map import value_of
from eyewall.config.model import ClusterSettings

# While this is off, the operator does not register the policy's CRD.
POLICIES_KEY = "enable-cilium-network-policy"
# While this is off, every policy denies what it does not allow.
ALLOW_ONLY_KEY = "enable-non-default-deny-policies"


def is_wanted(config: ClusterSettings) -> bool:
    dns = config.monitors.dns
    return config.uses_cilium and dns.enable and dns.paths.enable and dns.paths.network_policy


def blocking_key(config: ClusterSettings) -> str | None:
    """The key of Cilium's that is turned off, and so rules the policy out."""
    denies_all_anyway = value_of(config, "enable-policy").lower() == "always"
    needed = (POLICIES_KEY,) if denies_all_anyway else (POLICIES_KEY, ALLOW_ONLY_KEY)
    return next((key for key in needed if value_of(config, key) not in ("", *cilium_keys.TRUE_WORDS)), None)


def is_declared(config: ClusterSettings) -> bool:
    return is_wanted(config) and not blocking_key(config)
