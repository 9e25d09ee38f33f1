"""What a row of the table can say about one key of Cilium's ConfigMap."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from eyewall.config.model import ClusterSettings

Change = Literal["changed", "turned-off", "may-turn-off", "gains-an-item", "loses-an-item", "loses-an-address"]


class Refused(NamedTuple):
    """The guard refuses this change on a live cluster, unless `allowChanges` names it."""

    harm: str
    safe_way: str
    when: Change = "changed"


class Warned(NamedTuple):
    """This change goes ahead on a live cluster, with a warning."""

    harm: str
    when: Change = "changed"


class Needs(NamedTuple):
    """What a setting needs to have any effect. Without it the key is left out, and the user is told why."""

    is_met: Callable[["ClusterSettings"], bool]
    otherwise: str
    related: tuple[str, ...] = ()


class Option(NamedTuple):
    key: str
    setting: str | None = None
    """The typed setting that decides the key."""
    value: "Callable[[ClusterSettings], object] | str | None" = None
    """What to write, where that is not the setting's own value. None and empty values are left out."""
    write_default: bool = False
    """Write the setting's own value even while it is the default. Adding this to a row restarts every agent."""
    needs: Needs | None = None
    since: tuple[int, int] = (0, 0)
    until: tuple[int, int] = (99, 0)
    """The first and the last minor release for which the key is written."""
    chart: Mapping[str, object] = {}
    """The Helm chart's value for the key, and its default. None: it has none, or one that differs between minors."""
    agent_default: str | None = None
    """What the agent does without the key. Giving it makes the guard read the key back and compare it."""
    change: Refused | Warned | None = None
    raw: Literal["allowed", "must-agree", "refused"] = "allowed"
    """Whether `extraConfig` may set the key. Stack files may hold an allowed key, so a row never gets stricter.

    allowed: unless the user gave the setting another value.
    must-agree: only with the value that the settings give it, because checks or other objects rest on them.
    refused: never, because probes, mounts, rights or the monitors rely on our value.
    """
    is_health_port: bool = False
    """Turned off while a kube-proxy that is being removed still holds the port."""

    @property
    def name(self) -> str:
        """What messages, the guard's records and `allowChanges` call it."""
        return self.setting or self.raw_name

    @property
    def raw_name(self) -> str:
        return f"cilium.extraConfig.{self.key}"

    @property
    def copies_its_setting(self) -> bool:
        return self.setting is not None and self.value is None

    def is_known_to(self, version: tuple[int, ...]) -> bool:
        return self.since <= version[:2] <= self.until
