"""A workload that Eyewall runs, someone else runs, or nobody runs."""

from pydantic import Field

from eyewall.config.workload import Workload


class Addon(Workload):
    enable: bool = Field(True, description="Run it. Turning it off is always valid.")
    external: bool = Field(False, description="Someone else runs it: declare nothing, and count it as running.")

    @property
    def declared(self) -> bool:
        return self.enable and not self.external

    @property
    def runs(self) -> bool:
        return self.enable or self.external
