"""Reads and damages the BPF maps that the agent of a test node has pinned there."""

import contextlib
import ipaddress
import json
import socket
import struct
from collections.abc import Iterator

from sandbox.nodes.node import Node

SERVICES, BACKENDS = "cilium_lb4_services_v2", "cilium_lb4_backends_v3"


class KernelMap:
    def __init__(self, node: Node, name: str) -> None:
        self._node = node
        self._pinned = ("pinned", f"/sys/fs/bpf/tc/globals/{name}")

    def get(self, key: bytes) -> bytes:
        found = json.loads(self._bpftool("lookup", "key", *key))
        return bytes(int(byte, 16) for byte in found["value"])

    @contextlib.contextmanager
    def changed(self, key: bytes, value: bytes | None) -> Iterator[None]:
        """Holds another value under the key, or none."""
        before = self.get(key)
        if value is None:
            self._bpftool("delete", "key", *key)
        else:
            self._bpftool("update", "key", *key, "value", *value)
        try:
            yield
        finally:
            self._bpftool("update", "key", *key, "value", *before)

    def _bpftool(self, verb: str, *words: object) -> str:
        return self._node.run("bpftool", "--json", "map", verb, *self._pinned, *map(str, words))


def slot_key(ip: str, port: int, slot: int) -> bytes:
    """The key of one slot of a TCP frontend in the IPv4 service map. Slot 0 is the frontend's own entry."""
    address = ipaddress.ip_address(ip).packed + struct.pack("!H", port)
    return address + struct.pack("=HBBxx", slot, socket.IPPROTO_TCP, 0)


def backend_id(slot_value: bytes) -> bytes:
    """The key in the backend map that a slot points to."""
    return slot_value[:4]


def pointing_to(backend: bytes, slot_value: bytes) -> bytes:
    return backend + slot_value[4:]
