"""Eyewall declares a Kubernetes cluster's network layer from one typed model."""
