"""Image overrides must be the release that the rest of the objects are made for."""

import re
from collections.abc import Iterator

from eyewall.config import base, envoy_tags, versions
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning


def check(config: ClusterSettings) -> Iterator[Problem]:
    if config.runs_envoy_daemon_set:
        yield from _envoy_build(config)
    for name, default in versions.IMAGES.items():
        image: str | None = getattr(config.images, name)
        setting = f"images.{base.camel(name)}"
        if image is None:
            continue
        if image.endswith(":latest"):
            yield warning(setting, f"{image} moves, so nodes may run different releases. Pin a tag or a digest.")
        elif "{cilium}" in default and config.uses_cilium:
            yield from _cilium_release(config, setting, image)
        elif "{kubernetes}" in default:
            tagged = versions.version_in_tag(image)
            if tagged and tagged.series != config.kubernetes_version.series:
                yield warning(
                    setting,
                    f"{image} is not kubernetesVersion {config.kubernetes_version}, which its flags are made for. "
                    "Change both together.",
                    "kubernetesVersion",
                )
        if name == "cilium_operator" and re.search(r"/operator(-aws|-azure|-alibabacloud)?[:@]", image):
            yield error(setting, f"{image} lacks the program cilium-operator-generic. Use the operator-generic image.")
        if name == "python" and re.search(r"python:(2|3\.([0-9]|10))(?![0-9])", image):
            yield error(setting, f"{image} is too old to run the monitors. Use Python 3.11 or later.")


def _envoy_build(config: ClusterSettings) -> Iterator[Problem]:
    version, image = config.cilium.version, config.images.cilium_envoy
    harm = "Agents log an error about any other build than theirs, and it may reject their layer 7 policies."
    related = ("cilium.version", "cilium.envoy.daemonSet", "cilium.naming", "naming", "networking")
    wanted = envoy_tags.TAGS.get(version)
    if not wanted and not image:
        nearest = versions.Version(*envoy_tags.nearest_known(version))
        yield warning(
            "images.ciliumEnvoy",
            f"is not set, and the Envoy of Cilium {version} is not known here, so that of {nearest} runs. {harm} "
            f"Set it to envoy.image in `helm show values cilium/cilium --version {version}`.",
            *related,
        )
    elif wanted and image and wanted.rpartition("-")[2] not in image:
        yield warning(
            "images.ciliumEnvoy",
            f"{image} does not name the build that Cilium {version} is made for. {harm} Use the tag {wanted}.",
            *related,
        )


def _cilium_release(config: ClusterSettings, setting: str, image: str) -> Iterator[Problem]:
    tagged, version = versions.version_in_tag(image), config.cilium.version
    if tagged is None:
        yield warning(
            setting,
            f"{image} names no release, so nothing can check that it is Cilium {version}. Add the tag, as in "
            f":v{version}@sha256:...",
            "cilium.version",
        )
    elif tagged.series != version.series:
        yield error(
            setting,
            f"{image} is Cilium {tagged.series}, and keys and rights are made for cilium.version {version}. The wrong "
            "release ignores keys in silence. Change both together.",
            "cilium.version",
        )
    elif tagged != version:
        yield warning(
            setting, f"{image} is not cilium.version {version}. Keep agent and operator equal.", "cilium.version"
        )
