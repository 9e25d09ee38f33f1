"""One sweep of the service-map monitor over answers that lie in a folder. Prints its CPU seconds, MiB and verdict."""

import contextlib
import json
import os
import re
import ssl
import sys
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from eyewall.monitors.runtime.kube import Client, Json
from eyewall.monitors.service_map import look
from eyewall.monitors.service_map.main import Monitor
from eyewall.monitors.service_map.settings import Settings

# As large as the messages of a real exec.
_CHUNK_BYTES = 32 * 1024


class ReplayedClient(Client):
    def __init__(self, folder: Path) -> None:
        super().__init__([], ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), str)
        self._folder = folder
        self.report: Json = {}

    def learn_addresses(self) -> None:
        pass

    def items(self, path: str, **_: str) -> Iterator[Json]:
        for page in sorted(self._folder.glob(f"{path.rpartition('/')[2]}-*.json")):
            yield from json.loads(page.read_bytes())

    def cached(self, path: str, **_: str) -> Generator[Json, None, str]:
        yield from self.items(path)
        return ""

    def create(self, path: str, body: Json) -> Json:
        return body

    def patch(self, path: str, body: Json, *_: Any, **__: Any) -> Json:
        (self.report,) = map(json.loads, body["metadata"]["annotations"].values())
        return body

    def run_in_pod(self, *_: object) -> Iterator[bytes]:
        with (self._folder / "listings").open("rb") as printed:
            while chunk := printed.read(_CHUNK_BYTES):
                yield chunk


def main() -> None:
    client = ReplayedClient(Path(sys.argv[1]))
    vars(look)["run_in_pod"] = client.run_in_pod
    monitor = Monitor(client, Settings.from_environment(os.environ))
    started = time.process_time()
    with Path(os.devnull).open("w") as log, contextlib.redirect_stdout(log):
        monitor.run_once()
    seconds = time.process_time() - started
    # Not getrusage, whose peak starts at that of the parent.
    (peak,) = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    print(json.dumps([seconds, int(peak) / 1024, client.report["nodes"]["node1"]["state"]]))


if __name__ == "__main__":
    main()
