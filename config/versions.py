"""The one table of versions and images."""

import re
from typing import Annotated, Literal, NamedTuple

from eyewall.config import envoy_tags, hubble_ui_tags, values
from eyewall.config.problems import show


class Version(NamedTuple):
    """A release. It compares with tuples: `version >= (1, 19)`."""

    major: int
    minor: int
    patch: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"

    @property
    def series(self) -> str:
        return f"{self.major}.{self.minor}"


class CiliumSeries(NamedTuple):
    newest: Version
    oldest_kubernetes: tuple[int, int]
    newest_kubernetes: tuple[int, int]


# The Kubernetes ranges are the ones that Cilium tests.
CILIUM_SERIES = {
    "1.16": CiliumSeries(Version(1, 16, 19), (1, 27), (1, 30)),
    "1.17": CiliumSeries(Version(1, 17, 18), (1, 29), (1, 32)),
    "1.18": CiliumSeries(Version(1, 18, 17), (1, 30), (1, 33)),
    "1.19": CiliumSeries(Version(1, 19, 11), (1, 31), (1, 34)),
    "1.20": CiliumSeries(Version(1, 20, 5), (1, 33), (1, 36)),
}
DEFAULT_CILIUM = CILIUM_SERIES["1.18"].newest
NEWEST_CILIUM = max(series.newest for series in CILIUM_SERIES.values())
DEFAULT_KUBERNETES = Version(1, 36, 2)
OLDEST_KUBERNETES = (1, 27)

ImageName = Literal[
    "cilium_agent",
    "cilium_operator",
    "cilium_envoy",
    "hubble_relay",
    "hubble_ui",
    "hubble_ui_backend",
    "coredns",
    "flannel",
    "flannel_cni",
    "kube_proxy",
    "kube_apiserver",
    "kube_controller_manager",
    "kube_scheduler",
    "python",
]

IMAGES: dict[ImageName, str] = {
    "cilium_agent": "quay.io/cilium/cilium:v{cilium}",
    "cilium_operator": "quay.io/cilium/operator-generic:v{cilium}",
    "cilium_envoy": "quay.io/cilium/cilium-envoy:{envoy}",
    "hubble_relay": "quay.io/cilium/hubble-relay:v{cilium}",
    "hubble_ui": "quay.io/cilium/hubble-ui:{ui}",
    "hubble_ui_backend": "quay.io/cilium/hubble-ui-backend:{ui}",
    "coredns": "registry.k8s.io/coredns/coredns:v1.13.1",
    "flannel": "docker.io/flannel/flannel:v0.28.5",
    "flannel_cni": "quay.io/poseidon/flannel-cni:v0.4.2",
    "kube_proxy": "registry.k8s.io/kube-proxy:v{kubernetes}",
    "kube_apiserver": "registry.k8s.io/kube-apiserver:v{kubernetes}",
    "kube_controller_manager": "registry.k8s.io/kube-controller-manager:v{kubernetes}",
    "kube_scheduler": "registry.k8s.io/kube-scheduler:v{kubernetes}",
    "python": "docker.io/library/python:3.13.7-slim",
}

_RELEASE = r"v?([0-9]{1,3})\.([0-9]{1,3})\.([0-9]{1,3})"


def default_image(name: ImageName, cilium: Version, kubernetes: Version) -> str:
    return IMAGES[name].format(
        cilium=cilium, kubernetes=kubernetes, envoy=envoy_tags.tag_for(cilium), ui=hubble_ui_tags.tag_for(cilium)
    )


def parse_version(value: object) -> Version:
    parts = re.fullmatch(_RELEASE, str(value)) if isinstance(value, str | Version) else None
    if parts is None:
        start = re.match(_RELEASE, str(value))
        fix = f"Write {'.'.join(start.groups())}." if start else "Write major.minor.patch."
        raise ValueError(f"{show(value)} names no upstream release, so no image has that tag. {fix}")
    return Version(*map(int, parts.groups()))


def version_in_tag(image: str) -> Version | None:
    """Return the release that an image's tag starts with, if it names one."""
    return leading_version(image.partition("@")[0].rpartition("/")[2].partition(":")[2])


def leading_version(text: str) -> Version | None:
    parts = re.match(_RELEASE, text)
    return Version(*map(int, parts.groups())) if parts else None


def _parse_cilium(value: object) -> Version:
    version = parse_version(value)
    if version.series not in CILIUM_SERIES:
        raise ValueError(
            f"{version} is not supported: its keys and rights are unknown here. "
            f"Use a patch of {', '.join(CILIUM_SERIES)}."
        )
    return version


def _parse_kubernetes(value: object) -> Version:
    version = parse_version(value)
    if version.major != 1 or version < OLDEST_KUBERNETES:
        raise ValueError(
            f"{version} lacks fields that these objects use. Use Kubernetes 1.{OLDEST_KUBERNETES[1]} or later."
        )
    return version


_SCHEMA = {"type": "string", "pattern": f"^{_RELEASE}$"}
CiliumVersion = Annotated[Version, values.Parsed(_parse_cilium, _SCHEMA, str)]
KubernetesVersion = Annotated[Version, values.Parsed(_parse_kubernetes, _SCHEMA, str)]
