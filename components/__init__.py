"""Pulumi components. Each loads on first use, so a program pays only for what it declares."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eyewall.components.bootstrap.component import ControlPlaneAssets as ControlPlaneAssets
    from eyewall.components.cilium.component import Cilium as Cilium
    from eyewall.components.coredns.component import CoreDNS as CoreDNS
    from eyewall.components.flannel.component import Flannel as Flannel
    from eyewall.components.kube_proxy.component import KubeProxy as KubeProxy
    from eyewall.components.monitors.alerts import MonitorAlerts as MonitorAlerts
    from eyewall.components.monitors.dns_detector.component import DnsDetector as DnsDetector
    from eyewall.components.monitors.service_map.component import ServiceMapMonitor as ServiceMapMonitor
    from eyewall.components.network import ClusterNetwork as ClusterNetwork

_MODULES = {
    "Cilium": "cilium.component",
    "ClusterNetwork": "network",
    "ControlPlaneAssets": "bootstrap.component",
    "CoreDNS": "coredns.component",
    "DnsDetector": "monitors.dns_detector.component",
    "Flannel": "flannel.component",
    "KubeProxy": "kube_proxy.component",
    "MonitorAlerts": "monitors.alerts",
    "ServiceMapMonitor": "monitors.service_map.component",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
