"""The second step: do the kernel's maps, which route the packets, agree with the agent's memory?"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from eyewall.monitors.runtime.json_stream import JsonStream
from eyewall.monitors.service_map.addresses import (
    LOAD_BALANCER,
    NODE_PORT,
    Frontend,
    canonical_ip,
    canonical_protocol,
    host_port,
)
from eyewall.monitors.service_map.agents import ACTIVE, TERMINATING, Entry
from eyewall.monitors.service_map.compare import describe
from eyewall.monitors.service_map.findings import (
    AGENT_TO_KERNEL,
    Finding,
    Findings,
    Subject,
    fault,
    listing,
    missing,
    unexpected,
)

_ADDRESS = r"(?P<ip>\[[^\]]+\]|[\d.]+):(?P<port>\d+)(?:/(?P<protocol>\w{2,}))?"
# 10.3.0.10:53/UDP (1), with /i for the internal scope. The oldest agents give the slot only in the value.
_KEY = re.compile(_ADDRESS + r"(?P<internal>/i)?(?: \((?P<slot>\d+)\))?")
# 10.20.0.11:53/UDP (3) (1), and for slot 0, which stands for the Service: 0.0.0.0:0 (3) (0) [ClusterIP]
_VALUE = re.compile(_ADDRESS + r" \(\d+\) \((?P<slot>\d+)\)(?: \[(?P<kind>\w+))?")
_DANGLING = re.compile(r"backend \d+ not found")


@dataclass(slots=True)
class Row:
    """One frontend in the kernel's service map."""

    # None when slot 0 is missing, without which the kernel does not know the Service.
    kind: str | None = None
    # The backend that each slot leads to; None when the backend map lacks it.
    slots: dict[int, str | None] = field(default_factory=dict)

    def __str__(self) -> str:
        slots = [f"{slot}={backend or 'dangling'}" for slot, backend in sorted(self.slots.items())]
        return listing([f"0={'absent' if self.kind is None else self.kind}", *slots])


def parse_kernel_maps(stream: JsonStream, entries: dict[Frontend, Entry]) -> dict[Frontend, Row]:
    """Reads `cilium-dbg bpf lb list -o json`, keeping what may belong to `entries`. Raises ValueError."""
    ips = {frontend.ip for frontend in entries}
    node_ports = {frontend.port for frontend, entry in entries.items() if entry.kind == NODE_PORT}
    rows: dict[Frontend, Row] = defaultdict(Row)
    for text, values in stream.object_items():
        key = _KEY.fullmatch(str(text))
        if not key or not isinstance(values, list):
            raise ValueError(f"the kernel's service map has a row of an unknown form: {text!r}")
        ip, port = canonical_ip(key["ip"]), int(key["port"])
        if ip not in ips and port not in node_ports:
            continue
        row = rows[Frontend(ip, port, canonical_protocol(key["protocol"]), bool(key["internal"]))]
        for value in map(str, values):
            if _DANGLING.match(value):
                row.slots[int(key["slot"] or -len(row.slots) - 1)] = None
            elif not (target := _VALUE.match(value)):
                raise ValueError(f"the kernel's service map has a slot of an unknown form: {value!r}")
            elif target["slot"] == "0":
                row.kind = target["kind"] or ""
            else:
                row.slots[int(target["slot"])] = host_port(canonical_ip(target["ip"]), int(target["port"]))
    return dict(rows)


def compare_kernel(entries: dict[Frontend, Entry], rows: dict[Frontend, Row], unordered: set[str]) -> Findings:
    """`unordered` names the Services whose slots the agent sorts by a rule of their own."""
    pairs = []
    for frontend, entry in entries.items():
        row = rows.get(frontend) or rows.get(frontend.without_protocol())
        # Where kube-proxy serves these two kinds, newer agents list them and keep them out of the kernel.
        if row or entry.has_id or entry.kind not in (LOAD_BALANCER, NODE_PORT):
            pairs.append((frontend, entry, row or Row()))
    for frontend, row in rows.items():
        # From 1.18 only the kernel has a node port's row for each of the node's addresses.
        if row.kind == NODE_PORT and frontend not in entries and (shared := entries.get(frontend.on_every_address())):
            pairs.append((frontend, shared, row))

    findings: Findings = {}
    for frontend, entry, row in pairs:
        if finding := _compare_row(frontend, entry, row, ordered=entry.service not in unordered):
            findings[Subject(AGENT_TO_KERNEL, entry.service, str(frontend))] = finding
    return findings


def _compare_row(frontend: Frontend, entry: Entry, row: Row, ordered: bool) -> Finding | None:
    in_use = entry.in_state(ACTIVE) or entry.in_state(TERMINATING)
    # The listing does not say how many slots get traffic. Those come first, so there should be one for each in use.
    live = {backend for slot, backend in row.slots.items() if backend and (slot <= len(in_use) or not ordered)}
    strangers = {backend for backend in row.slots.values() if backend and backend not in entry.backends}
    strangers |= {backend for backend in row.slots.values() if backend and entry.backends.get(backend) == "maintenance"}
    symptoms = unexpected(map(frontend.qualified, strangers | (live - in_use if ordered else set())))
    symptoms |= missing(map(frontend.qualified, in_use - live))
    if row.kind is None:
        symptoms.add(fault("the kernel's service map has no entry for this frontend"))
    if None in row.slots.values():
        symptoms.add(fault("a slot points to a backend that the kernel's backend map lacks"))
    if not symptoms:
        return None
    return Finding(
        frozenset(symptoms),
        expected=listing(map(frontend.qualified, sorted(in_use))),
        actual=listing(map(frontend.qualified, sorted(live | strangers))),
        evidence={"agent_entry": describe(entry), "kernel_slots": str(row)},
    )
