"""Runs in a pod: `steady_client.py RESOLVER SERVICE NAME=ADDRESS...`. Prints a line a round: `ok`, or what failed.

Each attempt is made once, on a new socket, so that no retry or open connection hides a gap.
"""

import itertools
import socket
import struct
import sys
import time
import urllib.request

PATIENCE_SECONDS = 10
PAUSE_SECONDS = 0.2
MOST_ROUNDS = 10_000
# A port that is used again follows the node's record of the earlier query, even to a pod that has just exited.
FRESH_PORTS = itertools.count(1024)


def resolve(resolver, name, address):
    labels = b"".join(bytes([len(label)]) + label.encode() for label in name.split("."))
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        link.settimeout(PATIENCE_SECONDS)
        link.bind(("", next(FRESH_PORTS)))
        link.connect((resolver, 53))
        link.send(struct.pack("!6H", 1, 0x100, 1, 0, 0, 0) + labels + struct.pack("!B2H", 0, 1, 1))
        if not link.recv(512).endswith(socket.inet_aton(address)):
            raise OSError("another answer")


def reach(service):
    urllib.request.urlopen(f"http://{service}", timeout=PATIENCE_SECONDS).close()


def failures(resolver, service, *records):
    attempts = {record: (resolve, resolver, *record.split("=")) for record in records} | {service: (reach, service)}
    for subject, (attempt, *arguments) in attempts.items():
        try:
            attempt(*arguments)
        except OSError as failure:
            yield f"{time.strftime('%X')} {subject}: {failure}"


if __name__ == "__main__":
    for _ in range(MOST_ROUNDS):
        print("; ".join(failures(*sys.argv[1:])) or "ok", flush=True)
        time.sleep(PAUSE_SECONDS)
