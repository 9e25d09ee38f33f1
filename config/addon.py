"""A workload that Eyewall runs, someone else runs, or nobody runs."""

from typing import TYPE_CHECKING, ClassVar, Literal, Unpack

from pydantic import Field

from eyewall.config.names import Naming
from eyewall.config.workload import Workload

if TYPE_CHECKING:
    from eyewall.config import typed


class Addon(Workload):
    # The settings that still have an effect while `external` is true.
    USED_WHILE_EXTERNAL: ClassVar[tuple[str, ...]] = ("naming",)

    enable: bool = Field(True, description="Run it. Turning it off is always valid.")
    external: bool = Field(False, description="Someone else runs it: declare nothing, and count it as running.")
    naming: Naming | None = Field(None, description="Its own naming. Unset: `naming`.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.AddonDict]) -> None: ...

    @property
    def declared(self) -> bool:
        return self.enable and not self.external

    @property
    def runner(self) -> Literal["ours", "external", "off"]:
        return "external" if self.external else "ours" if self.enable else "off"

    @property
    def runs(self) -> bool:
        return self.enable or self.external
