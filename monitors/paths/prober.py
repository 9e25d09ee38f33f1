"""One round of probes: a few peers in turn, and those that have failed, small and full-size, in each family."""

import contextlib
import socket
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from eyewall.monitors.echo import Echo
from eyewall.monitors.paths import responder
from eyewall.monitors.paths.contacts import Contacts
from eyewall.monitors.paths.groups import Peer
from eyewall.monitors.paths.losses import ROUNDS_TO_REPORT, Losses, Result, Streak
from eyewall.monitors.paths.peers import Peers, is_due
from eyewall.monitors.paths.report import PathReport, Size, family_of
from eyewall.monitors.paths.timing import Timing

# One lost packet fails no round.
_TRIES = 3
_MAX_THREADS = 28
# Finding the largest size takes dozens of packets, so in other rounds the last result stands.
_ROUNDS_PER_SEARCH = 6
_ROUNDS_TO_BE_BLIND = 3
# A split may last for ever, so in these rounds a peer that has never answered costs no request.
_ROUNDS_OF_TRUST = range(5, 256)


class PathProber:
    def __init__(
        self, node: str, port: int, timing: Timing, listener: responder.Responder, peers: Peers, contacts: Contacts
    ) -> None:
        listener.listen()
        self.report = PathReport(listener.token, listener.addresses)
        self._node = node
        self._port = port
        self._timing = timing
        self._listener = listener
        self._peers = peers
        self._losses = Losses(contacts, timing.failure_threshold)
        self._started = time.monotonic()
        self._rounds_with_error = 0

    def probe(self) -> list[Result]:
        error = self._listener.listen()
        self._peers.catch_up(self._listener.take_callers())
        started = time.monotonic()
        with ThreadPoolExecutor(_MAX_THREADS) as pool:
            results = list(pool.map(lambda path: self._try(*path), self._paths()))
        self._losses.observe(results, started, self._peers.rounds_per_pass)
        self._forget_who_has_left()
        error = error or self._peers.error
        self._rounds_with_error = self._rounds_with_error + 1 if error else 0
        self.report = PathReport(
            token=self._listener.token,
            addresses=self._listener.addresses,
            seconds=round(time.monotonic() - self._started),
            error=error if self._rounds_with_error >= _ROUNDS_TO_BE_BLIND else "",
            losses=self._losses.reported(started),
            nowhere=self._losses.nowhere,
            hears=self._listener.unanswered(within=3 * self._timing.round),
        )
        return results

    def _paths(self) -> Iterator[tuple[Peer, str, str]]:
        """Each peer, with our address and its own in one family."""
        own = {family_of(address): address for address in self._listener.addresses}
        failing = [streak.last.peer for streak in self._losses.streaks.values()]
        # A roster may have brought a newer address since the peer began to fail.
        peers = {peer.node: self._peers.own.get(peer.node, peer) for peer in (*failing, *self._peers.next_round())}
        for peer in failing:
            if peers[peer.node] != peer:
                self._losses.forget(peer)
        for peer in peers.values():
            yield from ((peer, own[family_of(one)], one) for one in peer.addresses if family_of(one) in own)

    def _try(self, peer: Peer, source: str, address: str) -> Result:
        result = Result(peer, family_of(address))
        streak = self._losses.streaks.get((peer.node, result.family))
        unanswered = bool(streak and streak.last.lost is Size.SMALL and streak.rounds >= ROUNDS_TO_REPORT)
        opening = peer.token.encode() + responder.note(self._node, self._listener.token, unanswered=unanswered)
        echo = Echo(address, self._port, opening, self._timing.timeout, _TRIES, source)
        try:
            other_mtu = echo.small()
        except OSError as error:
            refused = isinstance(error, ConnectionRefusedError) or self._is_refused_over_tcp(source, address)
            return result._replace(lost=Size.SMALL, refused=refused)
        try:
            echo.full(other_mtu)
        except OSError:
            return result._replace(lost=Size.FULL, mtu=echo.size, largest=_largest(echo, streak))
        return result

    def _is_refused_over_tcp(self, source: str, address: str) -> bool:
        """Tells a hung detector from a lost packet: its kernel still refuses a connection, since nothing listens."""
        try:
            socket.create_connection((address, self._port), self._timing.timeout / 4, (source, 0)).close()
        except OSError as error:
            return isinstance(error, ConnectionRefusedError)
        return False

    def _forget_who_has_left(self) -> None:
        """A peer that has restarted, or whose node has gone, is silent too. At most one is looked up a round."""
        doubted = [streak.last.peer for streak in self._losses.streaks.values() if self._is_doubted(streak)]
        visited = [peer for peer in doubted if peer.node not in self._peers.own]
        before = self._peers.own
        for peer in (visited or doubted)[:1]:
            if not self._peers.is_current(peer):
                self._losses.forget(peer)
        for peer in before.values():
            if self._peers.own.get(peer.node) != peer:
                self._losses.forget(peer)

    def _is_doubted(self, streak: Streak) -> bool:
        if streak.last.lost is Size.FULL or not is_due(streak.rounds):
            return False
        return self._losses.is_in_touch(streak) or streak.rounds not in _ROUNDS_OF_TRUST


def _largest(echo: Echo, streak: Streak | None) -> int:
    if not streak or streak.last.lost is not Size.FULL:
        # A first failure is not reported, and is most often a peer that has just stopped.
        return 0
    if (streak.rounds - 1) % _ROUNDS_PER_SEARCH == 0 or not streak.last.largest:
        with contextlib.suppress(OSError):
            return echo.largest()
    return streak.last.largest
