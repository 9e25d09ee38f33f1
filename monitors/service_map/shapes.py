"""The types of the fields that the monitor reads.

A value of another type would crash a later step or, worse, compare as merely different. Other fields are not looked at.
"""

from typing import Any, NamedTuple


class Required(NamedTuple):
    shape: Any


class Name(str):
    """Stands for text that may go into a URL or a metric's label."""


def check(value: Any, shape: Any, where: str) -> None:
    """Raises TypeError unless `value` has the shape, and removes its null fields, which mean the same as absent ones.

    A shape is a type, a list of one shape, or a dict of shapes by field. The field `str` stands for every field.
    """
    kind = shape if isinstance(shape, type) else type(shape)
    found = type(value)
    if kind is Name:
        if not (isinstance(value, str) and value and value.isprintable()):
            raise TypeError(f"{where} is not a name")
    elif found is not kind:
        raise TypeError(f"{where} is {found.__name__}, not {kind.__name__}")
    elif kind is list:
        for item in value:
            check(item, shape[0], where)
    elif kind is dict:
        fields = dict.fromkeys(value, shape[str]) if str in shape else shape
        for field, inner in fields.items():
            if value.get(field) is not None:
                check(value[field], inner.shape if isinstance(inner, Required) else inner, f"{where}.{field}")
            elif isinstance(inner, Required):
                raise TypeError(f"{where}.{field} is missing")
            else:
                value.pop(field, None)


_NAME = Required(Name)
_TEXTS = {str: str}
_METADATA = Required(
    {"name": _NAME, "namespace": _NAME, "resourceVersion": str, "labels": _TEXTS, "annotations": _TEXTS}
)

NODE = {"metadata": Required({"name": _NAME, "labels": _TEXTS})}

POD = {
    "metadata": Required({"name": _NAME, "creationTimestamp": Required(str), "deletionTimestamp": str}),
    "spec": Required({"nodeName": _NAME, "containers": Required([{"name": _NAME, "image": str}])}),
    "status": {"conditions": [{"type": Required(str), "status": Required(str)}]},
}

SERVICE = {
    "metadata": _METADATA,
    "spec": Required(
        {
            "type": str,
            "clusterIP": str,
            "clusterIPs": [str],
            "externalIPs": [str],
            "ports": [{"name": str, "port": Required(int), "nodePort": int, "protocol": str}],
            "internalTrafficPolicy": str,
            "externalTrafficPolicy": str,
            "trafficDistribution": str,
        }
    ),
    "status": {"loadBalancer": {"ingress": [{"ip": str, "ipMode": str}]}},
}

ENDPOINT_SLICE = {
    "metadata": _METADATA,
    "addressType": Required(str),
    "ports": [{"name": str, "port": int, "protocol": str}],
    "endpoints": [
        {
            "addresses": Required([str]),
            "conditions": {"ready": bool, "serving": bool, "terminating": bool},
            "nodeName": str,
            "zone": str,
            "hints": {"forZones": [{"name": Required(str)}]},
        }
    ],
}
