"""The monitors."""

from eyewall.config.base import Settings, section
from eyewall.config.dns_detector import DnsDetectorSettings
from eyewall.config.service_map import ServiceMapSettings


class Monitors(Settings):
    service_map: ServiceMapSettings = section("Finds agents whose Services have drifted.")
    dns: DnsDetectorSettings = section("Finds nodes where DNS fails.")
