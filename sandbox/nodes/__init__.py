"""Real kubelets and containerd in namespaces of their own. They need root, and no Docker or registry."""
