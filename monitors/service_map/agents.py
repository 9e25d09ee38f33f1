"""Cilium's agents, and the service list in their memory."""

import re
from collections.abc import Callable
from sys import intern
from typing import NamedTuple

from eyewall.monitors.runtime.json_stream import JsonStream
from eyewall.monitors.runtime.kube import Json
from eyewall.monitors.service_map.addresses import Frontend, canonical_ip, canonical_protocol, host_port
from eyewall.monitors.service_map.services import PLACEHOLDER_IP

ACTIVE = "active"
TERMINATING = "terminating"

# How long an agent may take to stop or start before its silence is an alarm.
RESTART_GRACE_SECONDS = 120
_NEWEST = (99, 0)
_VERSION = re.compile(r"(?:^|:)v?1\.(1[6-9]|[2-9]\d)\.(\d{1,4})")
# No slice may list a loopback address: it is the agent's own L7 proxy.
_NOT_FROM_A_SLICE = ("127.0.0.1", "::1", PLACEHOLDER_IP)


class Agent(NamedTuple):
    pod: str
    node: str
    # Minor and patch. Taken from the pod, since two versions run side by side during an upgrade.
    version: tuple[int, int]
    zone: str = ""
    restarting: bool = False


class Entry(NamedTuple):
    """One row of an agent's service list."""

    service: str
    kind: str
    # The agent gives an entry its id when it writes it to the kernel.
    has_id: bool
    # Each backend's state, by address and port.
    backends: dict[str, str]

    def in_state(self, state: str) -> set[str]:
        return {address for address, actual in self.backends.items() if actual == state}


def agent_of(pod: Json, container: str, fallback_version: str) -> Agent:
    image = next((each.get("image", "") for each in pod["spec"]["containers"] if each["name"] == container), "")
    version = _VERSION.search(image) or _VERSION.search(fallback_version)
    return Agent(
        pod=pod["metadata"]["name"],
        node=pod["spec"]["nodeName"],
        version=(int(version[1]), int(version[2])) if version else _NEWEST,
    )


def restart_stamp(pod: Json) -> str:
    """When a pod that is stopping was deleted, or one that is not ready was made. Empty for any other."""
    metadata = pod["metadata"]
    conditions = pod.get("status", {}).get("conditions") or ()
    ready = any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)
    return str(metadata.get("deletionTimestamp") or ("" if ready else metadata["creationTimestamp"]))


def parse_service_list(stream: JsonStream, wanted: Callable[[str, str], bool]) -> dict[Frontend, Entry]:
    """Reads the JSON of Cilium 1.16 to 1.20, keeping the rows whose Service and IP are `wanted`. Raises ValueError."""
    entries = {}
    for item in stream.array_items():
        try:
            spec = item["spec"]
            address, flags = spec["frontend-address"], spec.get("flags") or {}
            service = f"{flags.get('namespace', '')}/{flags.get('name', '')}"
            ip = canonical_ip(address["ip"])
            if not wanted(service, ip):
                continue
            protocol = intern(canonical_protocol(address.get("protocol")))
            frontend = Frontend(ip, int(address.get("port", 0)), protocol, address.get("scope") == "internal")
            backends = {
                host_port(canonical_ip(backend["ip"]), backend.get("port", 0)): intern(backend.get("state", ACTIVE))
                for backend in spec.get("backend-addresses") or ()
                if backend["ip"] not in _NOT_FROM_A_SLICE
            }
            entries[frontend] = Entry(service, intern(flags.get("type", "")), bool(spec.get("id")), backends)
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"an entry of the service list has an unknown form ({error!r})") from error
    return entries
