"""The names of the probes' steps, as `eyewall check` prints them and `allowChanges` waives them."""

NEW_POD = "new-pod"
SMALL_PACKETS = "small-packets"
LARGE_PACKETS = "large-packets"
NEW_SERVICE = "new-service"
APISERVER = "apiserver"
CLUSTER_DNS = "cluster-dns"
OUTSIDE_DNS = "outside-dns"
STUB_DNS = "stub-dns"
# Tried only before an update that changes the API server's address.
ENDPOINT = "endpoint"

BETWEEN_NODES = (SMALL_PACKETS, LARGE_PACKETS)
DNS = (CLUSTER_DNS, OUTSIDE_DNS, STUB_DNS)
WAIVABLE = (NEW_POD, *BETWEEN_NODES, NEW_SERVICE, APISERVER, *DNS, ENDPOINT)

# A rollout can also fail at these. No change is meant to, so they cannot be waived.
IMAGE = "image"
POD_READY = "pod-ready"
NODE_ALIVE = "node-alive"
