"""Whom this detector probes: its own group, and one other group at a time. Each is one small read."""

import collections
import itertools
import threading
from collections.abc import Callable, Mapping

from eyewall.monitors.paths.groups import Peer, Roster, group_of, position
from eyewall.monitors.runtime.kube import ApiError

OWN_PER_ROUND = 8
VISITED_PER_ROUND = 2
_LONGEST_PAUSE_ROUNDS = 16


class Peers:
    """`fetch` gives a group's roster, or None if there is no such group."""

    def __init__(self, node: str, token: str, fetch: Callable[[int], Roster | None]) -> None:
        self.own: dict[str, Peer] = {}
        self.error = ""
        self._node = node
        self._token = token
        self._fetch = fetch
        self._visited: dict[str, Peer] = {}
        self._groups = 1
        # Nodes start their visits at different groups, which spreads them evenly.
        self._visits = itertools.count(position(node))
        self._turn = position(node)
        self._is_listed = False
        self._rounds_unlisted = 0
        self._looked_for: collections.deque[str] = collections.deque(maxlen=64)
        self._lock = threading.Lock()

    @property
    def rounds_per_pass(self) -> int:
        return max(1, -(-len(self.own) // OWN_PER_ROUND))

    def next_round(self) -> list[Peer]:
        """A node that is on no roster, such as one that is not Ready, probes nobody."""
        self._turn += 1
        if not self._is_listed:
            return []
        return [*self._in_turn(self.own, OWN_PER_ROUND), *self._in_turn(self._visited, VISITED_PER_ROUND)]

    def catch_up(self, callers: Mapping[str, str]) -> None:
        """Reads the own roster ahead of time while this node is not on it, or when a new member has called."""
        new = [token for node, token in callers.items() if self._is_new(node, token)]
        self._looked_for += new
        self._rounds_unlisted = 0 if self._is_listed else self._rounds_unlisted + 1
        rounds = self._rounds_unlisted
        if new or (rounds and callers) or (0 < rounds <= _LONGEST_PAUSE_ROUNDS and is_due(rounds, every_up_to=4)):
            self.read_own()

    def read_own(self) -> None:
        with self._lock:
            # The roster says how many groups there are, and so whether it was the right one.
            for _ in range(3):
                groups = self._groups
                roster = self._read(group_of(self._node, groups))
                if self._groups == groups:
                    break
            if roster is not None and self._groups == groups:
                self._is_listed = self._node in roster and roster.pop(self._node).token == self._token
                self.own = roster

    def visit_next(self) -> None:
        if self._groups == 1:
            self._visited = {}
            self.read_own()
            return
        with self._lock:
            step = 1 + next(self._visits) % max(1, self._groups - 1)
            roster = self._read((group_of(self._node, self._groups) + step) % self._groups) or {}
            self._visited = {name: peer for name, peer in roster.items() if name not in (self._node, *self.own)}

    def is_current(self, peer: Peer) -> bool:
        """Reads whether a silent peer has left or restarted. Without an API server, what was last heard stands."""
        if peer.node in self.own or self._groups == 1:
            self.read_own()
            return self.own.get(peer.node) == peer
        with self._lock:
            groups = self._groups
            roster = self._read(group_of(peer.node, groups))
            if roster is None or self._groups != groups or roster.get(peer.node) == peer:
                return True
            self._visited = {name: each for name, each in self._visited.items() if each != peer}
            return False

    def _is_new(self, node: str, token: str) -> bool:
        in_own_group = group_of(node, self._groups) == group_of(self._node, self._groups)
        is_known = node in (own := self.own) and own[node].token == token
        return in_own_group and not is_known and token not in self._looked_for

    def _in_turn(self, roster: Mapping[str, Peer], count: int) -> list[Peer]:
        peers = list(roster.values())
        return [peers[(self._turn * count + step) % len(peers)] for step in range(min(count, len(peers)))]

    def _read(self, group: int) -> dict[str, Peer] | None:
        try:
            roster = self._fetch(group)
        except ApiError as error:
            self.error = f"cannot read its peers: {error}"
            return None
        self.error = ""
        if roster is None:
            # There are fewer groups now. The first always exists, and says how many.
            self._groups = 1
            return None
        self._groups = roster.groups
        return {peer.node: peer for peer in roster.peers}


def is_due(rounds: int, every_up_to: int = 2) -> bool:
    """True for the first few rounds, and then ever more seldom."""
    return rounds <= every_up_to or rounds.bit_count() == 1
