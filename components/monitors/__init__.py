"""The two monitors as Kubernetes objects, and the parts that they share."""
