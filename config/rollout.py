"""How an update moves over the nodes: its pace, its time limit, and how it is proven."""

from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Settings
from eyewall.config.problems import show

if TYPE_CHECKING:
    from eyewall.config import typed


def _parse_pace(value: object) -> int | str:
    written = str(value)
    count = written.removesuffix("%")
    if not (count.isascii() and count.isdigit() and 1 <= int(count[:9]) <= (10000 if count == written else 100)):
        raise ValueError(f"{show(value)} is not a pace. Write a number of nodes, such as 2, or a share, such as 10%.")
    return int(count) if count == written else written


class Rollout(Settings):
    max_unavailable: Annotated[int | str, values.Parsed(_parse_pace, {"type": ["integer", "string"]})] = Field(
        1, description="How many nodes restart a DaemonSet's pod at once: a number, or a share such as `10%`."
    )
    timeout_seconds: values.Seconds | None = Field(
        None, description="How long to wait for each wave of nodes, or for a workload that is not staged. Unset: 600."
    )
    verify: Literal["auto", "required", "off"] = Field(
        "auto",
        description="Prove each wave with real packets. Where no probe can run, `auto` warns and rolls without proof, "
        "and `required` refuses. `off`: a plain rolling update.",
    )
    rollback: bool = Field(True, description="Undo an update that fails. False: stop, and leave the node for a look.")
    soak_seconds: Annotated[int, values.whole_number(0, 86400, "a number of seconds")] = Field(
        15, description="How long the first updated node must keep passing its probes."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.RolloutDict]) -> None: ...

    @property
    def timeout(self) -> int:
        """The provider's own limit, unless one is set."""
        return self.timeout_seconds or 600
