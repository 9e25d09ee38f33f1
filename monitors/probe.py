"""The program of a probe pod. Its arguments, joined, are a task in JSON.

A responder answers other probes until it is stopped. A prober runs its checks, leaves its verdict where the kubelet
reports it, and exits. The text of `echo.py` and of this file is the pod's command, so it needs the standard library
alone, and must hold no dollar sign, which the kubelet would expand.
"""

import contextlib
import functools
import json
import os
import queue
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from eyewall.monitors.echo import Echo, answer_probes, datagram_socket

_ANSWER_SECONDS = 1
_QUICK_TRIES = 6
_WORKERS = 16
# These go through a Service, where a backend that is out of reach costs a try seconds. After one failure, several tries
# run at once, so that bad luck in picking backends does not look like a fault.
_TRIES_AT_ONCE = dict.fromkeys(("apiserver", "name", "zone", "any-answer"), 6)
_MOST_CAUSES = 3
_ANSWER, _CALL_BACK = b"a", b"c"


class CheckError(Exception):
    """Its text is the cause."""


class Peer:
    """Both ends of the exchange between probes. `token` keeps them from answering anyone else."""

    def __init__(self, token: str, port: int) -> None:
        self._token, self._port = token.encode(), port
        self._tries: dict[str, int] = {}

    def listen(self) -> None:
        for family in (socket.AF_INET, socket.AF_INET6):
            # A node may lack one family.
            with contextlib.suppress(OSError):
                _start(answer_probes, self._bound(datagram_socket(family)), self._token)
                server = self._bound(socket.socket(family))
                server.listen(1024)
                _start(self._accept, server)

    def _bound(self, server: socket.socket) -> socket.socket:
        family = server.family
        if family == socket.AF_INET6:
            server.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
        server.bind(("", self._port))
        return server

    def _accept(self, server: socket.socket) -> None:
        while True:
            with contextlib.suppress(OSError):
                _start(self._answer, *server.accept())

    def _answer(self, link: socket.socket, caller: Any) -> None:
        with link, contextlib.suppress(OSError, CheckError):
            link.settimeout(_ANSWER_SECONDS)
            request = link.recv(len(self._token) + 1)
            if request == self._token + _CALL_BACK:
                self.call(caller[0])
            if request[:-1] == self._token:
                link.sendall(self._token)

    def call(self, host: str, request: bytes = _ANSWER, seconds: float = _ANSWER_SECONDS) -> None:
        with socket.create_connection((host, self._port), seconds) as link:
            link.settimeout(2 * _ANSWER_SECONDS)
            link.sendall(self._token + request)
            if link.recv(len(self._token)) != self._token:
                raise CheckError("it cannot connect back" if request == _CALL_BACK else "something else answers")

    def new_service(self, host: str) -> None:
        """A new Service swallows connections until its rules exist, so the first tries give up early."""
        self._tries[host] = tries = self._tries.get(host, 0) + 1
        self.call(host, seconds=_ANSWER_SECONDS if tries > _QUICK_TRIES else 0.1)

    def small_packets(self, host: str) -> None:
        """A datagram there and back, then a connection from each side."""
        Echo(host, self._port, self._token, _ANSWER_SECONDS).small()
        self.call(host, _CALL_BACK)

    def large_packets(self, host: str) -> None:
        echo = Echo(host, self._port, self._token, _ANSWER_SECONDS)
        other_mtu = echo.small()
        try:
            echo.full(other_mtu)
        except OSError:
            raise CheckError(f"packets of {echo.size} bytes, the pods' MTU, do not pass") from None


def ask_apiserver(address: str, authority: str | None = None) -> None:
    """Any answer in HTTP counts, since the pod has no credentials. Without `authority`, any certificate does."""
    import ssl

    host, _, port = address.rpartition(":")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if authority:
        tls.load_verify_locations(authority)
        tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    else:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    host = host.strip("[]")
    try:
        with (
            socket.create_connection((host, int(port)), 2 * _ANSWER_SECONDS) as link,
            tls.wrap_socket(link, server_hostname=host) as secure,
        ):
            secure.sendall(f"GET /livez HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n".encode())
            if not secure.recv(5).startswith(b"HTTP/"):
                raise CheckError("it does not speak HTTP")
    except ssl.SSLCertVerificationError as error:
        raise CheckError(f"its certificate is refused: {error.verify_message}") from None


def resolve(name: str, *, may_not_exist: bool = False) -> None:
    """Through the C library and the pod's own resolv.conf, as a workload does."""
    try:
        socket.getaddrinfo(name.encode(), None, type=socket.SOCK_STREAM)
    except socket.gaierror as error:
        if error.errno not in (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", None)):
            raise CheckError("SERVFAIL or no answer") from None
        if not may_not_exist:
            raise CheckError("NXDOMAIN") from None


def ask_zone(fresh_name: str) -> None:
    try:
        resolve(fresh_name, may_not_exist=True)
    except CheckError:
        # Some small servers answer SERVFAIL for every name that they lack. The zone's own name shows that they live.
        resolve(fresh_name.partition(".")[2], may_not_exist=True)


def run_checks(task: dict[str, Any], peer: Peer) -> dict[str, Any]:
    """Try each target until it passes, or `patience` seconds are over."""
    checks: dict[str, Callable[[str], None]] = {
        "small": peer.small_packets,
        "large": peer.large_packets,
        "service": peer.new_service,
        "apiserver": ask_apiserver,
        "endpoint": functools.partial(ask_apiserver, authority=task.get("authority")),
        "name": resolve,
        "zone": ask_zone,
        "any-answer": functools.partial(resolve, may_not_exist=True),
    }
    steps = task["steps"]
    causes: dict[tuple[str, int], str] = {}
    passed_at: dict[tuple[str, int], float] = {}
    started = time.monotonic()

    def work(step: str, waiting: "queue.SimpleQueue[int]") -> None:
        kind = steps[step]["check"]
        while True:
            index = waiting.get()
            if (step, index) in passed_at:
                continue
            try:
                checks[kind](steps[step]["targets"][index])
            except (OSError, CheckError) as error:
                tries = 1 if (step, index) in causes else _TRIES_AT_ONCE.get(kind, 1)
                causes[step, index] = _cause(error)
                time.sleep(0.1)
                for _ in range(tries):
                    waiting.put(index)
            else:
                passed_at.setdefault((step, index), time.monotonic())

    def outcomes(step: str) -> list[str | None]:
        keys = ((step, index) for index in range(len(steps[step]["targets"])))
        return [None if key in passed_at else causes.get(key, "no answer") for key in keys]

    # Each step has its own workers, so that dead targets in one do not keep another from running.
    for step, each in steps.items():
        waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
        for index in range(len(each["targets"])):
            waiting.put(index)
        for _ in range(min(_WORKERS, len(each["targets"]) * _TRIES_AT_ONCE.get(each["check"], 1))):
            _start(work, step, waiting)
    total = sum(len(each["targets"]) for each in steps.values())
    while len(passed_at) < total and time.monotonic() < started + task["patience"]:
        time.sleep(0.02)
    seconds = max([started, *passed_at.copy().values()]) - started
    return {"seconds": round(seconds, 1), "steps": {step: _brief(outcomes(step)) for step in steps}}


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "no answer"
    return error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error) or "it failed"


def _brief(causes: list[str | None]) -> dict[str, Any]:
    """The kubelet reports 4,096 bytes, so the failed targets are the bits of one number."""
    failed = sum(1 << index for index, cause in enumerate(causes) if cause)
    return {"failed": f"{failed:x}", "causes": [cause[:100] for cause in causes if cause][:_MOST_CAUSES]}


def _start(function: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()


def main() -> None:
    # A container's first process ignores this signal unless it has a handler.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(1))
    task = json.loads("".join(sys.argv[1:]))
    peer = Peer(task["token"], task["port"])
    if task["listens"]:
        peer.listen()
    if "steps" not in task:
        signal.pause()
    verdict = json.dumps(run_checks(task, peer))
    with open(task["verdict"], "w", encoding="ascii") as file:  # noqa: PTH123 - pathlib is slow to load
        file.write(verdict)
    # A worker may still be inside the C library's resolver.
    os._exit(0)


if __name__ == "__main__":
    main()
