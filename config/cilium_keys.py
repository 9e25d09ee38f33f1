"""The ConfigMap keys that each Cilium minor reads."""

import functools
import json
import pathlib
from typing import Any


@functools.cache
def keys_of(series: str) -> dict[str, dict[str, Any]]:
    table: dict[str, dict[str, Any]] = json.loads(
        (pathlib.Path(__file__).parent / "cilium_key_tables" / f"{series}.json").read_text()
    )
    return table
