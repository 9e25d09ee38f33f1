"""For `test_effects.py`: a new value for each setting of CoreDNS and kube-proxy, and the settings that it needs."""

SAMPLES = {
    "coredns.naming": ("upstream", {}),
    "kubeProxy.naming": ("upstream", {}),
    "coredns.serviceName": ("dns", {}),
    "coredns.serviceIp": ("10.3.0.53", {}),
    "coredns.upstreams": (["192.0.2.53"], {}),
    "coredns.stubZones": ({"corp.example": "192.0.2.53"}, {}),
    "coredns.extraServerBlocks": ("lab.example:53 {\n  whoami\n}", {}),
    "coredns.cache.capacity": (20000, {}),
    "coredns.cache.prefetch": (5, {}),
    "coredns.cache.serveStaleSeconds": (60, {}),
    "kubeProxy.mode": ("nftables", {}),
    "kubeProxy.strictArp": (True, {"kubeProxy.mode": "ipvs"}),
    "kubeProxy.conntrackMaxPerCore": (0, {}),
}
