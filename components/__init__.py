"""Pulumi components. Each loads on first use, so a program pays only for what it declares."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eyewall.components.bootstrap.assets import ControlPlaneAssets as ControlPlaneAssets
    from eyewall.components.network import ClusterNetwork as ClusterNetwork
    from eyewall.components.program import declare_stack as declare_stack
    from eyewall.components.registrar import PartComponent as PartComponent
    from eyewall.components.standalone import Cilium as Cilium
    from eyewall.components.standalone import CoreDNS as CoreDNS
    from eyewall.components.standalone import DnsDetector as DnsDetector
    from eyewall.components.standalone import Flannel as Flannel
    from eyewall.components.standalone import KubeProxy as KubeProxy
    from eyewall.components.standalone import MonitorAlerts as MonitorAlerts
    from eyewall.components.standalone import ServiceMapMonitor as ServiceMapMonitor

_MODULES = {
    "Cilium": "standalone",
    "ClusterNetwork": "network",
    "ControlPlaneAssets": "bootstrap.assets",
    "CoreDNS": "standalone",
    "DnsDetector": "standalone",
    "Flannel": "standalone",
    "KubeProxy": "standalone",
    "MonitorAlerts": "standalone",
    "PartComponent": "registrar",
    "ServiceMapMonitor": "standalone",
    "declare_stack": "program",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
