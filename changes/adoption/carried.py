"""What a running program's configuration comes to in Eyewall's settings."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Carried(NamedTuple):
    settings: Mapping[str, object]
    """Values as a stack file holds them, by dotted path, such as `coredns.cache.ttlSeconds`."""
    lost: Sequence[str] = ()
    """Each thing that has an effect and no setting, by name, such as `the plugin autopath`. It quotes no secret."""
