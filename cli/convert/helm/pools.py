"""Turns load-balancer IP pools, which the chart leaves to objects of their own, into `cilium.ipPools`."""

import contextlib

from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.values import Outcome, Values, as_text
from eyewall.config import addresses

_SELECTOR = ("spec", "serviceSelector", "matchLabels")
_UNDERSTOOD = (("spec", "blocks"), ("spec", "cidrs"), ("spec", "allowFirstLastIPs"), ("spec", "disabled"), _SELECTOR)


def block_text(block: object, with_ends: bool = True) -> str:
    """Spell `{cidr: ...}`, `{start: ..., stop: ...}` or a bare range as `blocks` takes it."""
    if isinstance(block, dict) and "start" in block:
        return f"{block['start']}-{block.get('stop') or block['start']}"
    text = as_text(block.get("cidr") if isinstance(block, dict) else block)
    with contextlib.suppress(ValueError):
        network = addresses.parse_network(text)
        if not with_ends and network.num_addresses > 2:
            return f"{network[1]}-{network[-2]}"
    return text


def convert_object(pool: Values, draft: Draft) -> None:
    name, ends = pool.get("metadata.name"), pool.get("spec.allowFirstLastIPs")
    blocks = pool.get("spec.blocks") if pool.get("spec.blocks").file else pool.get("spec.cidrs")
    spec = [(keys, value) for keys, value in pool if keys[0] == "spec"]
    # A pool is converted whole or not at all, since a partial one would hand out different addresses.
    whole = (
        all(value.known and any(keys[: len(known)] == known for known in _UNDERSTOOD) for keys, value in spec)
        and not pool.get("spec.disabled").flag()
    )
    if whole and name.file and isinstance(blocks.data, list):
        labels = {keys[-1]: value.data for keys, value in spec if keys[:-1] == _SELECTOR}
        data = {"blocks": [block_text(block, ends.flag(True)) for block in blocks.data]}
        sources = [name, *(value for _, value in spec)]
        draft.set(
            ("cilium", "ipPools", as_text(name.data)), data | ({"serviceSelector": labels} if labels else {}), *sources
        )
    for keys, value in pool:
        if keys[0] != "spec":
            value.settle(Outcome.UNRELATED, "it describes the object")
        elif value.known:
            value.settle(Outcome.UNSUPPORTED, "this pool cannot be written as a setting; keep applying it as before")
