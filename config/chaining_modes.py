"""What each mode of CNI chaining means. The guard's process loads this, so it imports no model."""

MODE = "cilium.chaining.mode"
MODE_KEY = "cni-chaining-mode"


def is_chained(mode: str | None) -> bool:
    return mode not in (None, "", "none")


def follows_another_cni(mode: str | None) -> bool:
    """Whether another CNI gives pods their addresses and routes. portmap only adds host ports to Cilium's own."""
    return is_chained(mode) and mode != "portmap"
