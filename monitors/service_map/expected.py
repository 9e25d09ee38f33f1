"""What a healthy agent lists for a Service. The rules follow Cilium's source, and differ between its versions."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from eyewall.monitors.service_map.addresses import CLUSTER_IP, EXTERNAL_IP, NODE_PORT, host_port
from eyewall.monitors.service_map.agents import ACTIVE, TERMINATING, Agent
from eyewall.monitors.service_map.services import Endpoint, Exposure, Port, Service
from eyewall.monitors.service_map.settings import AgentOptions

_IDLE = "idle"
_ABSENT = "absent"
# The release that replaced the load balancer's control plane.
_REWRITE = (18, 0)
# Unready backends are listed from 1.18.5 and are not up to 1.18.3.
_LISTS_UNREADY = (18, 4)
_ZONE_NEEDED_FOR_HINTS = (19, 0)
_SAME_NODE_AND_WEIGHTS = (20, 0)
# From here on it is certain that only active backends decide whether hints apply.
_ONLY_ACTIVE_DECIDE = (20, 5)

Filter = Callable[[Endpoint], bool]


class Bounds(NamedTuple):
    """The backends that an agent must list in one state, and those that it may.

    They differ where slices contradict each other: the agent then believes whichever it read last.
    """

    must: set[str]
    may: set[str]

    def either(self, other: "Bounds") -> "Bounds":
        return Bounds(self.must & other.must, self.may | other.may)


@dataclass(slots=True)
class Expectation:
    """One Service as one agent should see it."""

    service: Service
    agent: Agent
    options: AgentOptions

    def is_required(self, exposure: Exposure) -> bool:
        """Whether an agent that lacks this frontend is wrong. Any that it does list is compared."""
        version, options = self.agent.version, self.options
        if exposure.optional or (version < _REWRITE and not self.service.has_slices):
            return False
        if exposure.kind == CLUSTER_IP or options.kube_proxy_replacement:
            return True
        if exposure.kind == EXTERNAL_IP and version >= _SAME_NODE_AND_WEIGHTS:
            return True
        return version < (19, 0) and options.node_port and (exposure.kind == NODE_PORT or options.external_ips)

    def backends(self, exposure: Exposure, state: str) -> Bounds:
        first, *others = (self._selected(exposure, state, keep) for keep in self._topology_filters(exposure))
        for other in others:
            first = first.either(other)
        return first

    def never_used(self) -> Iterator[tuple[Endpoint, str]]:
        """Ready endpoints that fit none of the Service's frontends, each with the cause."""
        exposures = self.service.exposures
        fitting = set()
        misfits = []
        for endpoint in self.service.endpoints:
            if any(self._fits(endpoint, port, exposure) for port in endpoint.ports for exposure in exposures):
                fitting.add(endpoint.ip)
            elif endpoint.ready:
                misfits.append(endpoint)
        for endpoint in misfits:
            if endpoint.ip in fitting:
                continue
            if endpoint.is_host_name:
                yield endpoint, f"slice {endpoint.slice_name} lists a host name, and Cilium takes only IP addresses"
            elif not any(_same_family(endpoint, exposure) for exposure in exposures):
                yield endpoint, "Cilium serves the Service on no address of this IP family"
            else:
                yield endpoint, f"no port of slice {endpoint.slice_name} has the name and protocol of a Service port"

    def _selected(self, exposure: Exposure, state: str, keep: Filter) -> Bounds:
        chosen: set[str] = set()
        refused: set[str] = set()
        for endpoint in self.service.endpoints:
            usable = self._state(endpoint) == state and self._is_near_enough(endpoint, exposure) and keep(endpoint)
            fitting = {port.number for port in endpoint.ports if self._fits(endpoint, port, exposure)}
            for port in endpoint.ports:
                if port.number in fitting or port.protocol == exposure.frontend.protocol:
                    verdict = chosen if usable and port.number in fitting else refused
                    verdict.add(host_port(endpoint.ip, port.number))
        bounds = Bounds(chosen - refused, chosen)
        if self.agent.version <= _LISTS_UNREADY:
            self._loosen_for_old_agents(bounds, exposure, state)
        return bounds

    def _loosen_for_old_agents(self, bounds: Bounds, exposure: Exposure, state: str) -> None:
        disputed = self._disputed_ips() if self.agent.version < _REWRITE else set()
        for endpoint in self.service.endpoints:
            # Up to 1.17 an address has one state and one port of each name, from any of the slices that list it.
            merged = endpoint.ip in disputed
            undecided = self.agent.version == _LISTS_UNREADY and state == ACTIVE and _only_serving(endpoint)
            for port in endpoint.ports if merged or undecided else ():
                if self._fits(endpoint, port, exposure):
                    address = host_port(endpoint.ip, port.number)
                    bounds.must.discard(address)
                    if undecided or any(
                        e.ip == endpoint.ip and self._state(e) == state for e in self.service.endpoints
                    ):
                        bounds.may.add(address)

    def _disputed_ips(self) -> set[str]:
        """The addresses that are listed twice, and differently."""
        listings = {endpoint._replace(slice_name="") for endpoint in self.service.endpoints}
        return {ip for ip, count in Counter(endpoint.ip for endpoint in listings).items() if count > 1}

    def _state(self, endpoint: Endpoint) -> str:
        version = self.agent.version
        if endpoint.is_host_name or not self.options.serves(endpoint.ip):
            return _ABSENT
        if endpoint.weightless and version >= _SAME_NODE_AND_WEIGHTS:
            return _IDLE
        if endpoint.ready:
            return ACTIVE
        if version >= _LISTS_UNREADY:
            return TERMINATING if endpoint.terminating and endpoint.serving is not False else _IDLE
        if not endpoint.serving or not self.options.terminating_endpoints:
            return _ABSENT
        return TERMINATING if endpoint.terminating else ACTIVE

    def _fits(self, endpoint: Endpoint, port: Port, exposure: Exposure) -> bool:
        if endpoint.is_host_name or not _same_family(endpoint, exposure):
            return False
        if self.agent.version < _REWRITE:
            return port.name == exposure.port_name
        if port.protocol != exposure.frontend.protocol:
            return False
        if not exposure.port_name or port.name == exposure.port_name:
            return True
        # An unnamed port fits any name, unless the slice also lists the same port under one.
        return not any(other.name and other[1:] == port[1:] for other in endpoint.ports)

    def _is_near_enough(self, endpoint: Endpoint, exposure: Exposure) -> bool:
        return not exposure.local_only or endpoint.node in ("", self.agent.node)

    def _topology_filters(self, exposure: Exposure) -> list[Filter]:
        """How the agent narrows the backends to its zone or node: one way, or several where that is open."""
        service, agent = self.service, self.agent
        if not self.options.topology or service.internal_local or (agent.version < _REWRITE and service.external_local):
            return [_any_endpoint]
        listed = [endpoint for endpoint in service.endpoints if self._state(endpoint) != _ABSENT]
        # Up to 1.19 every backend of the Service decides, even one that this frontend would not use.
        deciders = [[endpoint for endpoint in listed if endpoint.ports]]
        asked = service.topology_annotated or service.distribution == "PreferClose"
        if agent.version >= _SAME_NODE_AND_WEIGHTS:
            active = [
                endpoint
                for endpoint in listed
                if self._state(endpoint) == ACTIVE
                and any(self._fits(endpoint, port, exposure) for port in endpoint.ports)
                and self._is_near_enough(endpoint, exposure)
            ]
            deciders = [active] if agent.version >= _ONLY_ACTIVE_DECIDE else [active, *deciders]
            asked = asked or service.distribution == "PreferSameZone"
            if service.distribution == "PreferSameNode":
                return self._narrowings(self._on_this_node, deciders, lambda _: True)
        if asked and agent.zone:
            return self._narrowings(self._for_this_zone, deciders, self._hints)
        if agent.version < _REWRITE and agent.zone:
            # The late patches of 1.17 follow hints whether or not the Service asks for that.
            return [_any_endpoint, *self._narrowings(self._for_this_zone, deciders, self._hints)]
        return [_any_endpoint]

    def _narrowings(
        self, narrow: Filter, deciders: list[list[Endpoint]], takes_part: Callable[[Endpoint], object]
    ) -> list[Filter]:
        if self._disputed_ips() or self.agent.version == _LISTS_UNREADY:
            return [narrow, _any_endpoint]
        applies = {any(map(narrow, group)) and all(map(takes_part, group)) for group in deciders}
        return [narrow if yes else _any_endpoint for yes in applies]

    def _hints(self, endpoint: Endpoint) -> tuple[str, ...]:
        return endpoint.for_zones if endpoint.zone or self.agent.version < _ZONE_NEEDED_FOR_HINTS else ()

    def _for_this_zone(self, endpoint: Endpoint) -> bool:
        return self.agent.zone in self._hints(endpoint)

    def _on_this_node(self, endpoint: Endpoint) -> bool:
        return endpoint.node == self.agent.node


def _any_endpoint(endpoint: Endpoint) -> bool:
    return True


def _same_family(endpoint: Endpoint, exposure: Exposure) -> bool:
    return (":" in endpoint.ip) == (":" in exposure.frontend.ip)


def _only_serving(endpoint: Endpoint) -> bool:
    return bool(endpoint.serving) and not endpoint.ready and not endpoint.terminating
