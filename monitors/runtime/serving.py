"""The port for Prometheus and for the kubelet's probes."""

import socket
import socketserver
import threading
import time
from collections.abc import Callable
from typing import Any

from prometheus_client import CollectorRegistry, MetricsHandler


class Pulse:
    """Tells a loop that turns from one that is stuck. A fault in the cluster is no reason to restart a monitor."""

    def __init__(self, max_age: float) -> None:
        self._max_age = max_age
        self.beat()

    def beat(self) -> None:
        self._last = time.monotonic()

    def alive(self) -> bool:
        return time.monotonic() - self._last <= self._max_age


# Not http.server's class, which looks its own name up in the DNS that may be broken.
class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, port: int, handler: type[socketserver.BaseRequestHandler]) -> None:
        dual_stack = socket.has_dualstack_ipv6()
        self.address_family = socket.AF_INET6 if dual_stack else socket.AF_INET
        super().__init__(("", port), handler, bind_and_activate=False)
        if dual_stack:
            self.socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        self.server_bind()
        self.server_activate()

    def __exit__(self, *_: object) -> None:
        # The loop would spin on a closed socket.
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A scraper that hangs up is not worth a traceback in the log."""


def serve(port: int, registry: CollectorRegistry, alive: Callable[[], bool]) -> Server:
    """Serves /metrics and /healthz from a background thread, on IPv4 and IPv6."""

    class Handler(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:  # noqa: N802
            path = self.path.partition("?")[0]
            if path == "/metrics":
                super().do_GET()
            elif path != "/healthz":
                self._answer(404, b"not found\n")
            elif alive():
                self._answer(200, b"ok\n")
            else:
                self._answer(503, b"the monitor's loop is stuck\n")

        def _answer(self, status: int, text: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(text)

    Handler.registry = registry
    server = Server(port, Handler)
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 5}, daemon=True).start()
    return server
