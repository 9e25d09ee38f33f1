"""What the Prometheus operator needs to scrape Cilium, CoreDNS and kube-proxy."""

from eyewall.components.part import Part
from eyewall.config import ClusterConfig, scraping


def part(config: ClusterConfig) -> Part:
    is_needed = bool(scraping.scraped(config)) or any(scraping.has_service(config, each) for each in scraping.TARGETS)
    return Part(
        key=f"{scraping.GROUP}.network",
        title="the network's monitors for Prometheus",
        runner="ours" if is_needed else "off",
        builder=f"{__name__}.build",
        component="NetworkScraping",
        how_to_leave=f"set that part's `enable` and `service` under {scraping.GROUP} to false",
    )
