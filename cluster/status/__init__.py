"""The health of a cluster's network, node by node, from its pods and from what the monitors have published."""
