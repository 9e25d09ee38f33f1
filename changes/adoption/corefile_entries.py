"""Reads the plugins `hosts` and `rewrite`."""

import contextlib
from collections.abc import Iterable
from typing import cast

from eyewall.changes.adoption.corefile_files import Mounted
from eyewall.changes.adoption.corefile_reading import Reading, named, number, require, zone_name
from eyewall.changes.adoption.corefile_syntax import Entry
from eyewall.config import addresses
from eyewall.config.coredns import holds
from eyewall.config.dns_entries import DnsRewrite

HOSTS, REWRITES = "coredns.hosts.entries", "coredns.rewrites"
# They hold nothing that a client would ask for.
_EMPTY_FILES = ("/etc/hosts", "/dev/null")
_DEFAULT_TTL = 3600


def read_hosts(reading: Reading, plugin: Entry, mounted: Mounted) -> None:
    file, *zones = plugin.arguments or _EMPTY_FILES[:1]
    text = "" if file in _EMPTY_FILES else mounted.text_of(file)
    inline = [each.words for each in plugin.inner if addresses.as_address(each.name)]
    options = Entry(plugin.words, [each for each in plugin.inner if not addresses.as_address(each.name)])
    reading.options(
        options,
        ttl=reading.one("coredns.hosts.ttlSeconds", lambda word: None if number(word) == _DEFAULT_TTL else int(word)),
        no_reverse=reading.switch("coredns.hosts.reverse", to=False),
        reload=lambda _: None,
        fallthrough=lambda arguments: require(arguments in ([], ["."])),
    )
    if all(each.name != "fallthrough" for each in options.inner):
        reading.lost.append("the plugin hosts without fallthrough, which fails the names that it lacks")
    if text is None:
        reading.lost.append("the file of the plugin hosts, which comes from no ConfigMap")
    found = hosts_in([*lines_of(text or ""), *inline])
    served = [zone_name(zone) for zone in zones or ["."]]
    if entries := {name: each for name, each in found.items() if any(holds(zone, name) for zone in served)}:
        reading.settings[HOSTS] = entries
    else:
        reading.settings = {key: value for key, value in reading.settings.items() if ".hosts." not in key}


def lines_of(hosts_file: str) -> list[list[str]]:
    return [line.partition("#")[0].split() for line in hosts_file.splitlines()]


def hosts_in(lines: Iterable[list[str]]) -> dict[str, list[str]]:
    """Like CoreDNS, it skips a line that does not start with an address."""
    found: dict[str, list[str]] = {}
    for first, *names in filter(None, lines):
        address = addresses.as_address(first.partition("%")[0])
        for name in map(zone_name, names if address else ()):
            found[name] = list(dict.fromkeys([*found.get(name, ()), str(address)]))
    return found


def read_rewrite(reading: Reading, plugin: Entry) -> None:
    # A rule may be spread over the lines of a block.
    words = plugin.arguments if len(plugin.arguments) > 1 else list(plugin.all_words())[1:]
    mode = words.pop(0).lower() if words and words[0].lower() in ("stop", "continue") else "stop"
    kind, *arguments = words
    with contextlib.suppress(ValueError):
        require(kind.lower() == "name")
        rule = _name_rule(arguments) | ({} if mode == "stop" else {"stop": False})
        DnsRewrite.model_validate(rule)
        return cast(list[object], reading.settings.setdefault(REWRITES, [])).append(rule)
    return reading.lost.append(f"a rule {named(kind)} of the plugin rewrite")


def _name_rule(arguments: list[str]) -> dict[str, object]:
    match, name, to, *answers = ["exact", *arguments] if len(arguments) == 2 else arguments
    match = match.lower()
    rule: dict[str, object] = {} if match == "exact" else {"match": match}
    rule |= {"name": name if match == "regex" else name.lower(), "to": to.lower()}
    require(answers[:1] in ([], ["answer"]))
    is_restored = match == "exact"
    while answers:
        kind, *answers = answers[1:] if answers[0] == "answer" else answers
        if kind == "auto":
            is_restored = True
            continue
        pattern, replacement, *answers = answers
        require(kind in ("name", "value") and f"answer{kind.title()}" not in rule)
        rule[f"answer{kind.title()}"] = {"pattern": pattern, "to": replacement.lower()}
    return rule if is_restored or "answerName" in rule else rule | {"restoreAnswer": False}
