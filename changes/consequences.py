"""Changes that go ahead, with a warning about what they do to a running cluster."""

from collections.abc import Iterator, Sequence

from eyewall.changes import guarded
from eyewall.changes.outline import Outline
from eyewall.changes.snapshot import DEFAULT, EXTERNAL, OFF, OURS, Snapshot, split
from eyewall.config import constants
from eyewall.config.allowances import CILIUM_VERSION
from eyewall.config.cilium_options.option import Warned
from eyewall.config.cilium_options.table import CONNECTIONS, MTU, OPTIONS
from eyewall.config.problems import Problem, warning

SECOND_RUN = warning(
    "kubeProxy.enable",
    f"takes a second `pulumi up` to finish. kube-proxy holds port {constants.NODE_HEALTH_PORT} and the Services' "
    "health ports until this update removes it, and Cilium takes them in the next. Run it at once: in between, "
    "load balancers' health checks get no answer.",
)

_WARNED = {
    **{option.name: option.change for option in OPTIONS if isinstance(option.change, Warned)},
    "kubeProxy.mode": Warned(
        f"{CONNECTIONS.harm} Reboot each node afterwards to be sure that the old mode's rules are gone."
    ),
    "flannel.mtu": MTU,
}


def consequences(old: Snapshot, new: Snapshot, parts: Sequence[Outline]) -> Iterator[Problem]:
    by_key = {part.key: part for part in parts}
    for name in new.changed_from(old):
        if name in by_key:
            yield from _change_of_runner(by_key[name], old.values[name], new.values[name])
        elif text := _consequence(name, old, new):
            yield warning(name, f"{guarded.describe(name, old, new)} {text}")


def _consequence(name: str, old: Snapshot, new: Snapshot) -> str | None:
    before, after = old.values[name], new.values[name]
    if new.origins.get(name) == DEFAULT:
        return "It is not pinned, so it follows this release of Eyewall. Set it to stay in control."
    if name == CILIUM_VERSION:
        minors = (guarded.cilium_minor(old), guarded.cilium_minor(new))
        if minors == (17, 16):
            return CONNECTIONS.harm
        return "Connections through Cilium's L7 proxy drop as agents restart."
    if name == "podCidr" and _families(after) > _families(before):
        return "Running pods get no address of the new IP family until they are recreated."
    warned = _WARNED.get(name)
    return warned.harm if warned and guarded.IS_CHANGE[warned.when](before, after) else None


def _families(ranges: str) -> set[bool]:
    return {":" in cidr for cidr in split(ranges)}


def _change_of_runner(part: Outline, before: str, after: str) -> Iterator[Problem]:
    if (before, after) == (OURS, EXTERNAL):
        yield warning(
            part.key, f"hands {part.title} over. Nothing is deleted, and Eyewall makes no further update to it."
        )
    elif (before, after) == (OURS, OFF):
        yield warning(f"{part.key}.enable", f"turns {part.title} off. {part.when_turned_off}".strip())
    elif (before, after) == (OFF, OURS):
        yield warning(f"{part.key}.enable", f"turns {part.title} on. {part.when_turned_on}".strip())
