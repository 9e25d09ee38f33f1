"""The typed model of a cluster's network, and its checks. Nothing here imports Pulumi or talks to a cluster."""

from eyewall.config.cluster_config import ClusterConfig
from eyewall.config.problems import ConfigError, Problem

__all__ = ["ClusterConfig", "ConfigError", "Problem"]
