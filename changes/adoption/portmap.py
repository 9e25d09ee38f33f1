"""The portmap plugin that running agents install, as those of RKE2's chart do."""

from collections.abc import Iterator

from eyewall.changes.adoption.install import Install, pod_of
from eyewall.changes.facts import Json
from eyewall.config.chaining import PORTMAP_IMAGE, PORTMAP_INSTALLER
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error


def image_of(agents: Json | None) -> str | None:
    installers = (each for each in pod_of(agents).get("initContainers") or () if each["name"] == PORTMAP_INSTALLER)
    return next((each.get("image") for each in installers), None)


def check(install: Install, config: ClusterSettings) -> Iterator[Problem]:
    is_dropped = config.cilium.chaining_mode == "portmap" and not config.cilium.chaining.portmap_image
    if install.is_from_the_chart and is_dropped and (image := image_of(install.agents)):
        yield error(
            PORTMAP_IMAGE,
            f"is not set, but the running agents install the portmap plugin, without which no pod would start on a new "
            f"node. Set it to {image}.",
        )
