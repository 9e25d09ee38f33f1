"""Cilium: agents, operator, ConfigMap, rights and custom resources."""
