"""A naming that hides pods from what looks for them, or that names nothing."""

from collections.abc import Iterator

from eyewall.config.model import ClusterSettings
from eyewall.config.names import TYPHOON, UPSTREAM, selector_of
from eyewall.config.problems import Problem, warning


def check(config: ClusterSettings) -> Iterator[Problem]:
    is_chosen = config.coredns.naming or "naming" in config.model_fields_set
    if config.coredns.declared and not is_chosen and (reason := _why_kube_dns_is_expected(config)):
        yield warning(
            "coredns.naming",
            f"is not set, so CoreDNS's pods have the label {selector_of(TYPHOON.coredns.service_selector)}, although "
            f"{reason}. A network policy that allows DNS to {selector_of(UPSTREAM.coredns.selector)} blocks them. "
            "Set it to upstream for a new install, or to typhoon to keep the label.",
            "naming",
            "coredns.enable",
        )
    if config.naming == "upstream" and not (config.uses_cilium or config.coredns.runs or config.kube_proxy.runs):
        yield warning("naming", "has no effect, since none of Cilium, CoreDNS and kube-proxy runs. Remove it.")


def _why_kube_dns_is_expected(config: ClusterSettings) -> str | None:
    if config.distribution != "typhoon":
        return f"{config.distribution} labels its own otherwise"
    if config.coredns.service_name == UPSTREAM.coredns.service:
        return f"their Service is {UPSTREAM.coredns.service}"
    return None
