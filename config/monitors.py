"""The monitors, and what Prometheus and Grafana get."""

from typing import TYPE_CHECKING, Unpack

from pydantic import Field

from eyewall.config import constants, values
from eyewall.config.base import Settings, section
from eyewall.config.dns_detector import DnsDetectorSettings
from eyewall.config.scrape import Scrape, ServiceScrape
from eyewall.config.service_map import ServiceMapSettings

if TYPE_CHECKING:
    from eyewall.config import typed


class PrometheusSettings(Settings):
    enable: bool = Field(
        False,
        description="Declare the alert rules, and a PodMonitor for each of Eyewall's own monitors. The Prometheus "
        "operator's CRDs must be installed.",
    )
    network: bool = Field(
        False, description="Scrape each part of the network that Eyewall runs. A part's own `enable` wins."
    )
    labels: values.Labels = Field(
        {}, description="Labels by which your Prometheus selects them, such as `release: kube-prometheus-stack`."
    )
    alert_labels: values.Labels = Field({}, description="Labels to add to every alert, for routing.")
    agent: ServiceScrape = section("Scraping Cilium's agents.")
    operator: ServiceScrape = section("Scraping Cilium's operator.")
    envoy: ServiceScrape = section(
        "Scraping Envoy. Inside the agent it answers only once a layer 7 rule needs it, so `network` leaves it out."
    )
    hubble: Scrape = section("Scraping `cilium.hubble.metrics`.")
    relay: Scrape = section("Scraping Hubble Relay.")
    coredns: Scrape = section("Scraping CoreDNS.")
    kube_proxy: Scrape = section("Scraping kube-proxy.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.PrometheusSettingsDict]) -> None: ...


class DashboardSettings(Settings):
    enable: bool = Field(False, description="Declare it, as a ConfigMap for Grafana's sidecar.")
    namespace: values.DnsLabel = Field(constants.NAMESPACE, description="One that the sidecar watches. It must exist.")
    label: values.LabelKey = Field("grafana_dashboard", description="The label that the sidecar looks for.")
    label_value: values.LabelValue = Field("1", description="That label's value.")
    annotations: values.Annotations = Field({}, description="Such as `grafana_folder: Network`.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.DashboardSettingsDict]) -> None: ...


class Monitors(Settings):
    service_map: ServiceMapSettings = section("Finds agents whose Services have drifted.")
    dns: DnsDetectorSettings = section("Finds nodes where DNS fails.")
    prometheus: PrometheusSettings = section("Scraping and alerts, through the Prometheus operator.")
    dashboard: DashboardSettings = section("A Grafana dashboard of the network's health.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.MonitorsDict]) -> None: ...
