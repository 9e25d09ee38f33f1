"""Overrides for single images."""

from typing import TYPE_CHECKING, Unpack

from pydantic import Field

from eyewall.config.base import Settings
from eyewall.config.values import ImageReference

if TYPE_CHECKING:
    from eyewall.config import typed


class Images(Settings):
    cilium_agent: ImageReference | None = Field(None, description="Cilium's agent. Its tag must fit `cilium.version`.")
    cilium_operator: ImageReference | None = Field(None, description="Cilium's generic operator, likewise.")
    cilium_envoy: ImageReference | None = Field(
        None, description="Envoy, for its DaemonSet. Unset: the build that `cilium.version` is made for."
    )
    hubble_relay: ImageReference | None = Field(None, description="Hubble Relay, likewise.")
    hubble_ui: ImageReference | None = Field(
        None, description="Hubble UI's pages. Unset: the release in the chart of `cilium.version`."
    )
    hubble_ui_backend: ImageReference | None = Field(None, description="Hubble UI's backend, likewise.")
    coredns: ImageReference | None = Field(None, description="CoreDNS.")
    flannel: ImageReference | None = Field(None, description="flanneld. Its tag decides on its readiness probe.")
    flannel_cni: ImageReference | None = Field(
        None, description="flannel's CNI plugin: an image with `/install-cni.sh`, as Typhoon's, or with `/flannel`."
    )
    kube_proxy: ImageReference | None = Field(None, description="kube-proxy.")
    kube_apiserver: ImageReference | None = Field(None, description="The API server, for `bootstrap`.")
    kube_controller_manager: ImageReference | None = Field(None, description="The controller manager, for `bootstrap`.")
    kube_scheduler: ImageReference | None = Field(None, description="The scheduler, for `bootstrap`.")
    python: ImageReference | None = Field(None, description="The stock Python, 3.11 or later, that runs the monitors.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ImagesDict]) -> None: ...
