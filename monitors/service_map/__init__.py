"""Compares what the API server, each Cilium agent and each kernel believe about Services."""
