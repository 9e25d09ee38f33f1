"""The plugins `hosts` and `rewrite`."""

from eyewall.components.coredns import syntax
from eyewall.config.dns_entries import DnsHosts, DnsRewrite


def hosts(settings: DnsHosts) -> list[str]:
    if not settings.entries:
        return []
    lines: list[str] = []
    for name, listed in sorted(settings.entries.items()):
        lines += (f"{address} {name}" for address in listed)
    lines += [f"ttl {settings.ttl_seconds}"] if settings.ttl_seconds else []
    lines += [] if settings.reverse else ["no_reverse"]
    # With no file named, it would serve the pod's own /etc/hosts too. No entry may follow `fallthrough`.
    return syntax.block("hosts /dev/null", [*lines, "reload 0s", "fallthrough"])


def rewrite(rule: DnsRewrite) -> str:
    words = ["rewrite", "stop" if rule.stop else "continue", "name", rule.match, rule.name, rule.to]
    words += ["answer", "auto"] if rule.restores_answer_by_option else []
    for kind, own in (("name", rule.answer_name), ("value", rule.answer_value)):
        words += ["answer", kind, own.pattern, own.to] if own else []
    return " ".join(words)
