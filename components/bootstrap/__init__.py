"""The files that start a control plane, and the objects that let kubelets join it."""
