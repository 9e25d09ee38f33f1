"""The DNS detector: resolves a Service name on every node, locates faults and reports them."""
