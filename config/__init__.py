"""The typed model of a cluster's network, and its checks. Nothing here imports Pulumi or talks to a cluster.

It exports `ClusterConfig`, `ConfigError`, `Problem`, every settings class, and a `TypedDict` for each class's keys.
"""

import importlib
from typing import TYPE_CHECKING

from eyewall.config.problems import ConfigError as ConfigError
from eyewall.config.problems import Problem as Problem

if TYPE_CHECKING:
    from eyewall.config.typed import *  # noqa: F403
else:
    # Loaded on first use: the guard runs in a second process on every preview, which should not pay for pydantic.
    def __getattr__(name: str) -> object:
        if name == "ClusterConfig":
            return importlib.import_module(f"{__name__}.cluster_config").ClusterConfig
        if name == "__all__" or name[0].isupper():
            typed = importlib.import_module(f"{__name__}.typed")
            if name == "__all__":
                return ["ConfigError", "Problem", *typed.__all__]
            if name in typed.__all__:
                return getattr(typed, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})
