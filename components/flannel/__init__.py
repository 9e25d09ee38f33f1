"""flannel."""
