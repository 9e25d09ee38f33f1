"""Helpers for your own unit tests: settings or a program in, objects out. They need no Pulumi CLI and no cluster.

They run under Pulumi's mocks, which do not plan, wait or validate, so neither the guard nor preflight judges anything.
"""

from eyewall.testing.recording import Recording, Registration, objects, record, record_stack

__all__ = ["Recording", "Registration", "objects", "record", "record_stack"]
