"""The typed model of a cluster's network, and its checks. Nothing here imports Pulumi or talks to a cluster."""

from typing import TYPE_CHECKING

from eyewall.config.problems import ConfigError, Problem

__all__ = ["ClusterConfig", "ConfigError", "Problem"]

if TYPE_CHECKING:
    from eyewall.config.cluster_config import ClusterConfig
else:
    # The guard's rules run in a second process on every preview, which should not pay for pydantic.
    def __getattr__(name: str) -> object:
        if name != "ClusterConfig":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from eyewall.config.cluster_config import ClusterConfig

        return ClusterConfig
