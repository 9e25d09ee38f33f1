"""A running install of Cilium under the chart's names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.config import constants
from eyewall.config.names import UPSTREAM


class Install(NamedTuple):
    objects: Sequence[Json]
    """The workloads, ConfigMaps, Secrets and Services of the agents' namespace that matter, and the agents' rights.

    Each has its `kind`. A Secret needs only its metadata.
    """

    def find(self, kind: str, name: str) -> Json | None:
        return next((each for each in self.objects if (each["kind"], each["metadata"]["name"]) == (kind, name)), None)

    @property
    def agents(self) -> Json | None:
        return self.find("DaemonSet", UPSTREAM.cilium.daemon_set)

    @property
    def operator(self) -> Json | None:
        return self.find("Deployment", UPSTREAM.cilium.operator)

    @property
    def settings(self) -> Mapping[str, str]:
        return dig(self.find("ConfigMap", UPSTREAM.cilium.config_map), "data") or {}

    @property
    def is_from_the_chart(self) -> bool:
        """False for Typhoon's agents, and for those that Eyewall has written."""
        selector = dig(self.agents, "spec", "selector", "matchLabels") or {}
        annotations = dig(self.agents, "spec", "template", "metadata", "annotations") or {}
        return (
            UPSTREAM.cilium.agent_selector.items() <= selector.items()
            and constants.CONFIG_HASH_ANNOTATION not in annotations
        )


def pod_of(workload: Json | None) -> Json:
    return dig(workload, "spec", "template", "spec") or {}


def main_container(workload: Json | None, name: str) -> Json | None:
    containers: list[Json | None] = pod_of(workload).get("containers") or [None]
    return next((each for each in containers if dig(each, "name") == name), containers[0])
