"""The annotations by which a Prometheus without the operator finds what to scrape."""

from eyewall.components import pods
from eyewall.config import ClusterConfig, scraping


def unless_monitored(config: ClusterConfig, target: scraping.Target, port: int) -> dict[str, str]:
    """A Prometheus that reads both these and the monitor would scrape the pod twice."""
    return {} if scraping.is_scraped(config, target) else pods.scrape_annotations(port)
