"""Environment variables. No message here quotes a value, since it can be a secret."""

import re
from typing import TYPE_CHECKING, Annotated, Literal, Self, Unpack

import pydantic
from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Shape
from eyewall.config.pods import rules

if TYPE_CHECKING:
    from eyewall.config import typed

# Kubernetes takes more, but a shell starts some of the programs, and it drops other names.
VariableName = Annotated[
    str, values.text(r"[A-Za-z_][A-Za-z0-9_]*", "a variable's name", "Use letters, digits and _, with no digit first.")
]
FieldPath = Annotated[
    str,
    values.text(
        rf"metadata\.(name|namespace|uid|(labels|annotations)\['{values.LABEL_KEY}'\])"
        r"|spec\.(nodeName|serviceAccountName)|status\.(host|pod)IPs?",
        "a field that a variable can hold",
        "Write one such as spec.nodeName, status.podIP or metadata.labels['team'].",
    ),
]
_DIVISORS = {"cpu": ("1m", "1"), "bytes": ("1", "1k", "1M", "1G", "1T", "1Ki", "1Mi", "1Gi", "1Ti")}
_NAME_OF_A_SECRET = re.compile(r"(^|_)(PASSWORD|PASSWD|SECRET|TOKEN|(SECRET|ACCESS|API|PRIVATE)_?KEY)$", re.IGNORECASE)
_SECRET_TEXT = re.compile(r"://[^/@\s:]*:[^/\s]*@|PRIVATE KEY-----")


def looks_secret(name: str, text: str) -> bool:
    # A proxy's address needs no scheme.
    is_a_login = name.upper().endswith("_PROXY") and "@" in text
    return bool(text and (is_a_login or _NAME_OF_A_SECRET.search(name) or _SECRET_TEXT.search(text)))


class ObjectFieldSelector(Shape):
    field_path: FieldPath = Field(description="Such as `spec.nodeName`.")
    api_version: Literal["v1"] = Field("v1", description="The pod's API version.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ObjectFieldSelectorDict]) -> None: ...


class ResourceFieldSelector(Shape):
    resource: Literal[
        "limits.cpu",
        "limits.memory",
        "limits.ephemeral-storage",
        "requests.cpu",
        "requests.memory",
        "requests.ephemeral-storage",
    ] = Field(description="The container's own amount.")
    divisor: values.Quantity = Field("1", description="The unit that it is given in.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ResourceFieldSelectorDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _api_server_accepts(self) -> Self:
        units = _DIVISORS["cpu" if self.resource.endswith("cpu") else "bytes"]
        if self.divisor not in units:
            raise ValueError(f"{self.divisor} is no divisor for {self.resource}. Use one of {', '.join(units)}.")
        return self


class ConfigMapKeySelector(Shape):
    """Also for a Secret's key, which has the same fields."""

    name: values.DnsName = Field(description="The object's name, in kube-system.")
    key: rules.DataKey = Field(description="Its key.")
    optional: bool | None = Field(None, description="Start without it.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ConfigMapKeySelectorDict]) -> None: ...


class EnvVarSource(Shape):
    field_ref: ObjectFieldSelector | None = Field(None, description="A field of the pod.")
    resource_field_ref: ResourceFieldSelector | None = Field(None, description="A request or limit.")
    config_map_key_ref: ConfigMapKeySelector | None = Field(None, description="A key of a ConfigMap.")
    secret_key_ref: ConfigMapKeySelector | None = Field(None, description="A key of a Secret.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.EnvVarSourceDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _api_server_accepts(self) -> Self:
        rules.exactly_one(self, *type(self).model_fields)
        return self


class EnvVar(Shape):
    name: VariableName = Field(description="The variable.")
    value: rules.Text | None = Field(None, description="Its value, as text: `$(NAME)` is not expanded.")
    value_from: EnvVarSource | None = Field(None, description="Where its value comes from.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.EnvVarDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _has_one_value_that_is_no_secret(self) -> Self:
        if self.value and self.value_from:
            raise ValueError(f"{self.name} has both value and valueFrom. Keep one.")
        if looks_secret(self.name, self.value or ""):
            raise ValueError(
                f"{self.name} seems to hold a secret, which anyone who can read the pods would see. Put it in a "
                "Secret, and name that in valueFrom.secretKeyRef."
            )
        return self


def as_a_list(given: object) -> object:
    """Pydantic's own message for another shape would quote the values."""
    if not isinstance(given, list | tuple) or not all(isinstance(each, dict | EnvVar) for each in given):
        raise ValueError("is not a list of variables. Write it as Kubernetes does: [{name: TZ, value: UTC}].")
    return given
