"""Checks of settings against each other. Each module has `check(config)`, which yields problems."""

from eyewall.config import allowances
from eyewall.config.checks import (
    apiserver_address,
    bootstrap,
    chaining,
    cilium,
    cilium_clashes,
    cilium_fatal,
    dns,
    dns_entries,
    dns_names,
    dns_options,
    envoy,
    extra_config,
    flannel_host,
    hubble,
    hubble_access,
    idle_keys,
    images,
    ingress_entry,
    ip_masq,
    kube_proxy,
    monitors,
    naming,
    pods,
    pools,
    prometheus,
    ranges,
    resources,
    routes,
    service_map,
    services,
    unmanaged_pods,
    unused,
    version_pair,
)
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem

_ALWAYS = (
    apiserver_address,
    unused,
    ranges,
    dns,
    dns_entries,
    dns_names,
    dns_options,
    services,
    kube_proxy,
    naming,
    flannel_host,
    resources,
    pods,
    images,
    monitors,
    prometheus,
    service_map,
    bootstrap,
    allowances,
)
_WITH_CILIUM = (
    cilium,
    cilium_fatal,
    cilium_clashes,
    envoy,
    extra_config,
    idle_keys,
    pools,
    routes,
    ingress_entry,
    hubble,
    version_pair,
    chaining,
    ip_masq,
    unmanaged_pods,
    hubble_access,
)


def run(config: ClusterSettings) -> list[Problem]:
    problems = [problem for topic in _ALWAYS for problem in topic.check(config)]
    if config.uses_cilium:
        found = (problem for topic in _WITH_CILIUM for problem in topic.check(config))
        problems += [problem._replace(related=(*problem.related, "networking", "cilium.version")) for problem in found]
    return list(dict.fromkeys(problems))
