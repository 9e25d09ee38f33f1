"""How fast an update moves over the nodes, and how long it may take."""

from typing import TYPE_CHECKING, Annotated, Unpack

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
    timeout_seconds: values.Seconds | None = Field(None, description="How long to wait for each workload. Unset: 600.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.RolloutDict]) -> None: ...

    @property
    def timeout(self) -> int:
        """The provider's own limit, unless one is set."""
        return self.timeout_seconds or 600
