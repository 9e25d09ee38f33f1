"""Reads and changes a resource's properties, in which a transformation may leave `Args`, a mapping or an Output."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

from pulumi.runtime import rpc

from eyewall.components.inputs import then


def at(tree: Any, path: tuple[str, ...]) -> Any:
    if not path or tree is None:
        return tree
    return then(tree, lambda node: at(_field(node, path[0]), path[1:]))


def _field(node: Any, name: str) -> Any:
    return node.get(name) if isinstance(node, Mapping) else getattr(node, name, None)


def changed(tree: Any, path: tuple[str, ...], change: Callable[[Any], Any]) -> Any:
    """A copy of `tree` with another value at `path`."""

    def rebuilt(node: Any) -> Any:
        if not path:
            return change(node)
        inner = changed(_field(node, path[0]), path[1:], change)
        if node is None or isinstance(node, Mapping):
            return {**(node or {}), path[0]: inner}
        node = copy.copy(node)
        setattr(node, path[0], inner)
        return node

    return then(tree, rebuilt)


async def as_sent(spec: Any, init_args: type) -> Any:
    """A spec as the provider will get it. In a preview, a value that is not known yet is `rpc.UNKNOWN`."""
    return from_wire(await rpc.serialize_properties({"spec": spec}, {}, typ=init_args)).get("spec")


def from_wire(value: Any) -> Any:
    """Turn the engine's wire form into plain data. It wraps secrets, and carries every number as a float."""
    if hasattr(value, "keys"):
        if rpc._special_sig_key in value and "value" in value:
            return from_wire(value["value"])
        return {key: from_wire(value[key]) for key in sorted(value.keys())}
    if hasattr(value, "items"):
        return [from_wire(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
