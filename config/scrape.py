"""How Prometheus scrapes one part of the network."""

import re
from typing import TYPE_CHECKING, Annotated, Self, Unpack

import pydantic
from pydantic import Field

from eyewall.config import constants, values
from eyewall.config.base import Settings
from eyewall.config.relabeling import Relabeling

if TYPE_CHECKING:
    from eyewall.config import typed

# In the order in which Prometheus wants them.
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
Duration = Annotated[
    str,
    values.text(
        "(?=.*[1-9])" + "".join(f"([0-9]{{1,6}}{unit})?" for unit in _SECONDS),
        "a duration that Prometheus reads",
        "Write whole numbers with units, such as 30s or 1m30s.",
    ),
]


def seconds_in(duration: str) -> float:
    return sum(int(number) * _SECONDS[unit] for number, unit in re.findall(r"([0-9]+)([a-z]+)", duration))


class Scrape(Settings):
    enable: bool | None = Field(None, description="Declare its monitor. Unset: `network`.")
    namespace: values.DnsLabel = Field(constants.NAMESPACE, description="The monitor's own namespace. It must exist.")
    labels: values.Labels = Field({}, description="The monitor's labels, besides `monitors.prometheus.labels`.")
    annotations: values.Annotations = Field({}, description="The monitor's annotations.")
    interval: Duration = Field("10s", description="The time between two scrapes.")
    scrape_timeout: Duration | None = Field(None, description="At most `interval`. Unset: Prometheus's own.")
    job_label: values.LabelKey | None = Field(
        None, description="The label of the Service, or of the pod, whose value becomes `job`."
    )
    relabelings: tuple[Relabeling, ...] = Field((), description="Rules for each target, after Eyewall's own.")
    metric_relabelings: tuple[Relabeling, ...] = Field((), description="Rules for each sample.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ScrapeDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _ends_before_the_next(self) -> Self:
        if self.scrape_timeout and seconds_in(self.scrape_timeout) > seconds_in(self.interval):
            raise ValueError(
                f"scrapeTimeout {self.scrape_timeout} is longer than the interval {self.interval}, so the Prometheus "
                "operator would skip the monitor. Shorten it, or lengthen the interval."
            )
        return self


class ServiceScrape(Scrape):
    service: bool = Field(
        False,
        description="Declare its metrics Service even without the monitor.",
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ServiceScrapeDict]) -> None: ...
