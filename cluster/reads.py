"""Many reads at once, of which any may fail without costing the others."""

import concurrent.futures
from collections.abc import Callable
from typing import Any, Self, TypeVar

from eyewall.changes.facts import Fact, Json, Unread
from eyewall.cluster import errors
from eyewall.cluster.client import CONNECTIONS, Client, path_of
from eyewall.config import constants

T = TypeVar("T")
# None for a read that failed.
Answer = concurrent.futures.Future[T | None]


class Reads:
    """A context manager that ends once every read has."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._failures: list[Unread] = []
        self.pool = concurrent.futures.ThreadPoolExecutor(CONNECTIONS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.shutdown()

    @property
    def unread(self) -> list[Unread]:
        """Sorted, so that the same failures give the same messages."""
        return sorted(self._failures)

    def start(self, fact: Fact, what: str, read: Callable[..., T | None], *more: Any, part: str = "") -> Answer[T]:
        """Call `read` with the client and `more`, in a thread."""
        return self.pool.submit(self.attempt, fact, what, read, *more, part=part)

    def attempt(self, fact: Fact, what: str, read: Callable[..., T | None], *more: Any, part: str = "") -> T | None:
        try:
            return read(self.client, *more)
        except errors.ClusterError as failure:
            self._failures.append(Unread(fact, what, str(failure), isinstance(failure, errors.ForbiddenError), part))
            return None

    def everywhere(
        self, rest: Fact, api_version: str, kind: str, keep: Callable[[Json], bool] = lambda _: True, **options: Any
    ) -> list[Json]:
        """List all namespaces or, where that is forbidden, ours alone. The others then count as unread, as `rest`."""
        try:
            return list(filter(keep, self.client.items(path_of(api_version, kind), **options)))
        except errors.ForbiddenError as failure:
            ours = list(filter(keep, self.client.items(path_of(api_version, kind, constants.NAMESPACE), **options)))
            self._failures.append(Unread(rest, f"the {kind}s outside {constants.NAMESPACE}", str(failure), True))
            return ours
