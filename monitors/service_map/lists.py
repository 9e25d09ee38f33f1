"""The monitor's requests for lists.

An exact list is what etcd holds now. Any other comes from the API server's cache, which costs far less and may lag.
"""

from collections.abc import Callable, Iterator, Sequence

from eyewall.monitors.runtime.failures import WRONG_SHAPE
from eyewall.monitors.runtime.kube import ApiError, Client, Json
from eyewall.monitors.service_map import shapes
from eyewall.monitors.service_map.failures import Failure
from eyewall.monitors.service_map.services import HEADLESS_LABEL, SERVICE_NAME_LABEL
from eyewall.monitors.service_map.settings import Settings

_SHAPES = {
    "nodes": shapes.NODE,
    "pods": shapes.POD,
    "services": shapes.SERVICE,
    "endpointslices": shapes.ENDPOINT_SLICE,
}
_DISCOVERY = "/apis/discovery.k8s.io/v1"


class ListError(Exception):
    """A list failed, or its answer makes no sense."""

    def __init__(self, request: str, error: str) -> None:
        super().__init__(error)
        self.failure = Failure(request, error)


class Lists:
    """Yields only objects whose fields have the right types. Raises ListError."""

    def __init__(self, client: Client, settings: Settings, on_progress: Callable[[], None] = lambda: None) -> None:
        self._client = client
        self._on_progress = on_progress
        self._settings = settings
        self._pods_path = f"/api/v1/namespaces/{settings.namespace}/pods"
        self._pods_here: list[str] = []

    def agent_pods(self, exact: bool) -> Iterator[Json]:
        if self._settings.socket:
            pods = self._agent_pods_here(exact)
            self._pods_here = [pod["metadata"]["name"] for pod in pods]
            return iter(pods)
        return self._pods("spec.nodeName!=", exact)

    def nodes(self, exact: bool) -> Iterator[Json]:
        if self._settings.socket:
            return self._list("/api/v1/nodes", exact, fieldSelector=f"metadata.name={self._settings.node_name}")
        # Nodes are large, and a page is parsed whole.
        return self._list("/api/v1/nodes", exact, **({"limit": "100"} if exact else {}))

    def services(self, exact: bool) -> Iterator[Json]:
        settings = self._settings
        if settings.all_services:
            yield from self._list("/api/v1/services", exact)
        # One list costs the fewest requests, but must not be made by every node of a large cluster.
        elif len(settings.services) > 1 and not settings.socket:
            for service in self._list(f"/api/v1{_scope(settings.services)}/services", exact):
                if "{namespace}/{name}".format_map(service["metadata"]) in settings.services:
                    yield service
        else:
            for namespace, name in (each.split("/") for each in settings.services):
                path = f"/api/v1/namespaces/{namespace}/services"
                yield from self._list(path, exact, fieldSelector=f"metadata.name={name}")

    def slices(self, exact: bool) -> Iterator[Json]:
        settings = self._settings
        if settings.all_services:
            # Cilium serves no headless Service, and one in front of a DaemonSet has an endpoint for every node.
            selector = f"{SERVICE_NAME_LABEL},!{HEADLESS_LABEL}"
            yield from self._list(f"{_DISCOVERY}/endpointslices", exact, labelSelector=selector)
            return
        names = sorted({service.partition("/")[2] for service in settings.services})
        selector = f"{SERVICE_NAME_LABEL} in ({','.join(names)})"
        scopes = {_scope(settings.services)}
        if exact and settings.socket:
            # An older etcd is read for every slice in the scope, whatever the selector.
            scopes = {_scope([service]) for service in settings.services}
        for scope in sorted(scopes):
            yield from self._list(f"{_DISCOVERY}{scope}/endpointslices", exact, labelSelector=selector)

    def _agent_pods_here(self, exact: bool) -> list[Json]:
        """Only the cache can find a node's pods without reading all the others, so an exact look asks by name."""
        asked = self._pods_here if exact else []
        found: list[Json] = []
        for name in asked:
            found += self._pods(f"metadata.name={name}", exact=True)
        if found:
            return found
        cached = self._pods(f"spec.nodeName={self._settings.node_name}", exact=False)
        return [pod for pod in cached if pod["metadata"]["name"] not in asked]

    def _pods(self, fields: str, exact: bool) -> Iterator[Json]:
        return self._list(self._pods_path, exact, labelSelector=self._settings.agent_selector, fieldSelector=fields)

    def _list(self, path: str, exact: bool, **query: str) -> Iterator[Json]:
        plural = path.rpartition("/")[2]
        # One slow list can take minutes, and several in a row must not pass for a loop that is stuck.
        self._on_progress()
        try:
            for item in (self._client.items if exact else self._client.cached)(path, **query):
                shapes.check(item, _SHAPES[plural], "item")
                yield item
        except ApiError as error:
            raise ListError(f"GET {path}", f"cannot list {plural}: {error}") from error
        except WRONG_SHAPE as error:
            text = f"cannot list {plural}: the API server's answer makes no sense: {error}"
            raise ListError(f"GET {path}", text) from error


def _scope(services: Sequence[str]) -> str:
    """The narrowest part of a path that holds all these Services."""
    namespace, *others = {service.partition("/")[0] for service in services}
    return "" if others else f"/namespaces/{namespace}"
