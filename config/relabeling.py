"""One rule of Prometheus's relabeling. Its operator skips a whole monitor that has a bad one, so each is checked."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, Unpack

import pydantic
from pydantic import Field

from eyewall.config import go_patterns, values
from eyewall.config.base import Settings, camel
from eyewall.config.problems import show

if TYPE_CHECKING:
    from eyewall.config import typed

Action = Literal[
    "replace",
    "keep",
    "drop",
    "keepequal",
    "dropequal",
    "hashmod",
    "labelmap",
    "labeldrop",
    "labelkeep",
    "lowercase",
    "uppercase",
]
_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_GROUP = r"\$\{\w+\}|\$\w"
_NAME_WITH_GROUPS = rf"([A-Za-z_]|{_GROUP})(\w|{_GROUP})*"
LabelName = Annotated[str, values.text(_NAME, "a Prometheus label name", "Use letters, digits and _.")]

_NEEDED = {
    **dict.fromkeys(("replace", "keepequal", "dropequal", "lowercase", "uppercase"), ("targetLabel",)),
    "hashmod": ("targetLabel", "modulus"),
}
_FORBIDDEN = {
    **dict.fromkeys(("keepequal", "dropequal"), ("regex", "modulus", "separator", "replacement")),
    **dict.fromkeys(("labeldrop", "labelkeep"), ("sourceLabels", "targetLabel", "modulus", "separator", "replacement")),
    **dict.fromkeys(("lowercase", "uppercase"), ("replacement",)),
}
# Prometheus's own defaults, which any action may spell out.
_DEFAULTS = {"regex": "(.*)", "separator": ";", "replacement": "$1"}
_MAY_BE_EMPTY = ("separator", "replacement")
_HARM = "The Prometheus operator would skip the whole monitor."


class Relabeling(Settings):
    action: Action = Field("replace", description="What the rule does.")
    source_labels: tuple[LabelName, ...] = Field((), description="The labels whose values are joined and matched.")
    separator: values.RawText | None = Field(None, description="What joins them. Unset: `;`.")
    regex: values.RawText | None = Field(None, description="An RE2 expression for the whole text. Unset: `(.*)`.")
    target_label: values.RawText | None = Field(None, description="The label to write.")
    replacement: values.RawText | None = Field(
        None, description="What to write. An empty text removes the label. Unset: `$1`."
    )
    modulus: Annotated[int, values.whole_number(1, 2**31 - 1)] | None = Field(None, description="For `hashmod`.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.RelabelingDict]) -> None: ...

    @classmethod
    def given(cls, data: object) -> Any:
        """Elsewhere an empty text means the default. Here Prometheus gives it a meaning of its own."""
        if not isinstance(data, Mapping):
            return super().given(data)
        return super().given(data) | {key: "" for key in _MAY_BE_EMPTY if data.get(key) == ""}

    @property
    def written(self) -> dict[str, Any]:
        """As a monitor holds it."""
        fields = {camel(name): list(value) if isinstance(value, tuple) else value for name, value in self}
        return {key: value for key, value in fields.items() if value not in (None, [])}

    @pydantic.model_validator(mode="after")
    def _prometheus_accepts(self) -> Self:
        written = self.written
        if missing := [key for key in _NEEDED.get(self.action, ()) if key not in written]:
            raise ValueError(f"the action {self.action} has no {' or '.join(missing)}. {_HARM} Add it.")
        if extra := [
            key for key in _FORBIDDEN.get(self.action, ()) if written.get(key) not in (None, _DEFAULTS.get(key))
        ]:
            raise ValueError(f"the action {self.action} takes no {' or '.join(extra)}. {_HARM} Remove it.")
        if self.regex and not go_patterns.is_valid(self.regex):
            raise ValueError(
                f"the regex {show(self.regex)} is not one that Go reads. {_HARM} Write it in RE2's syntax."
            )
        key = "replacement" if self.action == "labelmap" else "targetLabel"
        pattern = _NAME_WITH_GROUPS if self.action in ("replace", "labelmap") else _NAME
        if key in written and not re.fullmatch(pattern, written[key], re.ASCII):
            raise ValueError(f"the {key} {show(written[key])} is not a label name. {_HARM} Use letters, digits and _.")
        return self
