"""The monitors."""

from typing import TYPE_CHECKING, Unpack

from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Settings, section
from eyewall.config.dns_detector import DnsDetectorSettings
from eyewall.config.service_map import ServiceMapSettings

if TYPE_CHECKING:
    from eyewall.config import typed


class PrometheusSettings(Settings):
    enable: bool = Field(
        False, description="Declare PodMonitors and alert rules. The Prometheus operator's CRDs must be installed."
    )
    labels: values.Labels = Field(
        {}, description="Labels by which your Prometheus selects them, such as `release: kube-prometheus-stack`."
    )
    alert_labels: values.Labels = Field({}, description="Labels to add to every alert, for routing.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.PrometheusSettingsDict]) -> None: ...


class Monitors(Settings):
    service_map: ServiceMapSettings = section("Finds agents whose Services have drifted.")
    dns: DnsDetectorSettings = section("Finds nodes where DNS fails.")
    prometheus: PrometheusSettings = section("Scraping and alerts for both monitors.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.MonitorsDict]) -> None: ...
