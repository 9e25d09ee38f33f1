"""Cilium's own Grafana dashboards. Eyewall has no copy of them, so a takeover leaves them where they are."""

from typing import NamedTuple


class Dashboards(NamedTuple):
    section: str
    """Of the chart's values."""
    folder: str
    """Under the chart's templates."""
    config_maps: tuple[str, ...]

    def where_to_get(self, version: object) -> str:
        return (
            "a takeover leaves Cilium's dashboards in place, and Eyewall does not update them. To get them: "
            f"helm template cilium cilium --repo https://helm.cilium.io --version {version} -n kube-system "
            f"--set {self.section}.enabled=true -s templates/{self.folder}/dashboards-configmap.yaml"
        )


OF_THE_CHART = (
    Dashboards("dashboards", "cilium-agent", ("cilium-dashboard",)),
    Dashboards("operator.dashboards", "cilium-operator", ("cilium-operator-dashboard",)),
    Dashboards(
        "hubble.metrics.dashboards",
        "hubble",
        (
            "hubble-dashboard",
            "hubble-dns-namespace",
            "hubble-l7-http-metrics-by-workload",
            "hubble-network-overview-namespace",
        ),
    ),
)


def is_one(kind: str, name: str) -> bool:
    return kind == "ConfigMap" and any(name in each.config_maps for each in OF_THE_CHART)
