"""The Pulumi program: one stack declares one cluster's network."""

import pulumi

from eyewall.components import program
from eyewall.config import ConfigError

try:
    config, secrets = program.read_stack()
    for name, value in program.declare(config, secrets).items():
        pulumi.export(name, value)
except ConfigError as refusal:
    # Pulumi prints this kind of error without a traceback.
    raise pulumi.RunError(f"The settings were refused.\n{refusal}") from None
