"""The Pulumi program: one stack declares one cluster's network."""

import gc
import os

# A run is short and makes almost no garbage, and we have no use for pydantic's search for plugins.
gc.disable()
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")

from eyewall.components import declare_stack  # noqa: E402

declare_stack()
# What is loaded by now stays to the end, so spare the collector from going through it, on exit too.
gc.freeze()
gc.enable()
