"""The Pulumi program: one stack declares one cluster's network."""

import gc

import pulumi

# A run is short and its imports make almost no garbage, so frequent collections would only slow it.
gc.set_threshold(100_000)

from eyewall.components import program  # noqa: E402
from eyewall.config import ConfigError  # noqa: E402

try:
    config, secrets = program.read_stack()
    for name, value in program.declare(config, secrets).items():
        pulumi.export(name, value)
except ConfigError as refusal:
    # Pulumi prints this kind of error without a traceback.
    raise pulumi.RunError(f"The settings were refused.\n{refusal}") from None
