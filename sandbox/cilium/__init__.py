"""Cilium's real agent and operator for the sandbox's nodes, built from its Go module."""
