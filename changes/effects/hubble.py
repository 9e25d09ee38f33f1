"""What changing a setting of Hubble's Relay or UI does to a live cluster."""

from collections.abc import Callable

from eyewall.changes.effects.kinds import RELAY, UI, Effect, each, runs
from eyewall.changes.snapshot import Snapshot
from eyewall.config.cilium_options.option import Warned

_NEW_ADDRESS = Warned("Clients outside the cluster lose the address or port that they use.")
_NO_WAY_IN = Warned("Browsers no longer reach Hubble UI that way.", "turned-off")


def _is_on(workload: str, switch: str) -> Callable[[Snapshot], bool]:
    return lambda snapshot: workload in snapshot.workloads and snapshot.unless_default(f"{workload}.{switch}") == "true"


def _of_its_service(workload: str) -> dict[str, Effect]:
    in_place = Effect(needs=runs(workload), note="The Service is updated in place, and keeps its cluster address.")
    return {
        **each(f"{workload}.service.", "type nodePort", in_place._replace(harm=_NEW_ADDRESS)),
        **each(f"{workload}.service.", "annotations labels", in_place),
    }


EFFECTS: dict[str, Effect] = {
    f"{RELAY}.enable": Effect(
        harm=Warned("Relay and its certificates are deleted, and its clients see no more flows.", "turned-off"),
        note="Hubble Relay and its certificates are created or deleted.",
    ),
    f"{RELAY}.replicas": Effect(needs=runs(RELAY), note="Relay's pods are added or removed."),
    f"{RELAY}.metrics": Effect((RELAY,), harm=Warned("Whatever scrapes Relay finds its port closed.", "turned-off")),
    f"{RELAY}.tls.enable": Effect(
        (RELAY, UI),
        harm=Warned(
            "Relay's Service moves between port 80 and, with TLS, 443, and its clients must follow. Without TLS it "
            "admits every client."
        ),
    ),
    f"{RELAY}.tls.mutual": Effect(
        (RELAY,),
        harm=Warned(
            "While it is on, clients without a certificate are shut out. While it is off, they see every flow."
        ),
        needs=_is_on(RELAY, "tls.enable"),
    ),
    **each(
        f"{RELAY}.tls.",
        "extraDnsNames extraIpAddresses",
        Effect(
            harm=Warned("Clients that expect that name or address no longer trust Relay.", "loses-an-item"),
            needs=_is_on(RELAY, "tls.enable"),
            note="Relay gets a new certificate for the same key, and reloads it.",
        ),
    ),
    **_of_its_service(RELAY),
    f"{UI}.enable": Effect(
        harm=Warned("Hubble UI is deleted, with its Service and any Ingress or route.", "turned-off"),
        note="Hubble UI is created or deleted.",
    ),
    f"{UI}.replicas": Effect(needs=runs(UI), note="The UI's pods are added or removed."),
    f"{UI}.baseUrl": Effect((UI,), note="Links to the old path stop working."),
    **each(f"{UI}.backend.resources.", "requests.cpu requests.memory limits.cpu limits.memory", Effect((UI,))),
    **_of_its_service(UI),
    f"{UI}.ingress.enable": Effect(
        harm=_NO_WAY_IN, needs=runs(UI), note="The UI's Ingress is created or deleted. The UI has no login."
    ),
    **each(
        f"{UI}.ingress.",
        "className hosts tls labels",
        Effect(needs=_is_on(UI, "ingress.enable"), note="The UI's Ingress is updated in place."),
    ),
    f"{UI}.ingress.annotations": Effect(
        harm=Warned("If one of them made the controller ask for a login, the UI is open to all.", "loses-an-item"),
        needs=_is_on(UI, "ingress.enable"),
        note="The UI's Ingress is updated in place.",
    ),
    f"{UI}.route.enable": Effect(
        harm=_NO_WAY_IN, needs=runs(UI), note="The UI's route is created or deleted. The UI has no login."
    ),
    **each(
        f"{UI}.route.",
        "parents hostnames annotations labels",
        Effect(needs=_is_on(UI, "route.enable"), note="The UI's route is updated in place."),
    ),
}
