"""The operator's restart of pods that got their network without Cilium."""

import re
from typing import TYPE_CHECKING, Annotated, Unpack

import pydantic
from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Settings
from eyewall.config.cilium_options.chaining import EVERY_POD
from eyewall.config.problems import show

if TYPE_CHECKING:
    from eyewall.config import typed

DEFAULT_INTERVAL_SECONDS = 15
DEFAULT_SELECTOR = "k8s-app=kube-dns"

_WORD = r"[^\s,()=!]"
_REQUIREMENT = re.compile(
    rf"!?(?P<alone>{_WORD}+)|(?P<key>{_WORD}+)(?: *(?:==?|!=) *(?P<value>{_WORD}*)| +(?:not)?in *\((?P<set>[^()]+)\))"
)


def parse_selector(value: object) -> str:
    """A label selector as kubectl takes it. The operator waits for ever on one that the API server refuses."""
    is_text = isinstance(value, str) and len(value) <= 1000
    # A comma inside brackets belongs to a set of values.
    if is_text and (value == EVERY_POD or all(map(_is_requirement, re.split(r",(?![^()]*\))", str(value))))):
        return str(value)
    raise ValueError(
        f"{show(value)} is not a label selector. Write one such as k8s-app=kube-dns or `tier in (web,db)`, or "
        f"{EVERY_POD} for every pod."
    )


def _is_requirement(text: str) -> bool:
    found = _REQUIREMENT.fullmatch(text.strip(" "))
    if not found:
        return False
    wanted = [each.strip(" ") for each in (found["value"] or found["set"] or "").split(",")]
    try:
        pydantic.TypeAdapter(dict[values.LabelKey, list[values.LabelValue]]).validate_python(
            {found["alone"] or found["key"]: wanted}
        )
    except pydantic.ValidationError:
        return False
    return True


class UnmanagedPods(Settings):
    restart: bool = Field(True, description="Delete them, one at a time. Off: the operator may delete no pod.")
    interval_seconds: values.Seconds | None = Field(None, description="How often it looks. Unset: Cilium's 15.")
    selector: Annotated[str, values.Parsed(parse_selector, {"type": "string"})] | None = Field(
        None, description="A label selector for those pods, or `*` for all. Unset: Cilium's `k8s-app=kube-dns`."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.UnmanagedPodsDict]) -> None: ...
