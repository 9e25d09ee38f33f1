"""Moves an update over the nodes in waves, proves each with the probes, and undoes one that does harm.

Pulumi stays the only writer of new settings. This package holds workloads still, deletes pods, and restores.
"""
