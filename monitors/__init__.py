"""The programs that run in the cluster."""
