"""The Pulumi program: one stack declares one cluster's network."""

import gc

# A run is short and its imports make almost no garbage, so frequent collections would only slow it.
gc.set_threshold(100_000)

from eyewall.components import declare_stack  # noqa: E402

declare_stack()
