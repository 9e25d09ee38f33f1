"""The types of single values. Each parser takes what people type, or says what to write instead."""

import re
from collections.abc import Callable
from typing import Annotated, Any

import pydantic

from eyewall.config.problems import show

DNS_LABEL = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
_DNS_NAME = rf"(?=[-a-z0-9.]{{1,253}}(?![-a-z0-9.])){DNS_LABEL}(\.{DNS_LABEL})*"
_LABEL_PART = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
LABEL_KEY = rf"({_DNS_NAME}/)?{_LABEL_PART}"
_REGISTRY_HOST = r"([A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?"
_IMAGE_PATH = r"[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*"
_IMAGE_TAG = r":[A-Za-z0-9_][-A-Za-z0-9_.]{0,127}"
_IMAGE_DIGEST = r"@sha256:[0-9a-f]{64}"


class Parsed:
    """Annotation for a value that `parse` reads and `schema` describes. `write` turns it back into JSON."""

    def __init__(
        self, parse: Callable[[Any], object], schema: dict[str, Any], write: Callable[[Any], object] | None = None
    ) -> None:
        self.parse, self.schema, self.write = parse, schema, write

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> Any:
        from pydantic_core import core_schema

        writer = core_schema.plain_serializer_function_ser_schema(self.write) if self.write else None
        return core_schema.no_info_plain_validator_function(self.parse, serialization=writer)

    def __get_pydantic_json_schema__(self, schema: object, handler: object) -> dict[str, Any]:
        return dict(self.schema)


def whole_number(low: int, high: int, noun: str = "a whole number") -> Parsed:
    """A number in a range. Pulumi passes top-level numbers as text, so digits in quotes count too."""

    def parse(value: object) -> int:
        number = int(value) if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,18}", value) else value
        # Pulumi's own numbers are all floats, so 20.0 is 20.
        number = int(number) if isinstance(number, float) and number.is_integer() else number
        if type(number) is not int or not low <= number <= high:
            raise ValueError(f"{show(value)} is not {noun} from {low} to {high}.")
        return number

    digits = {"type": "string", "pattern": "^-?[0-9]+$"}
    return Parsed(parse, {"anyOf": [{"type": "integer", "minimum": low, "maximum": high}, digits]})


def text(pattern: str, noun: str, hint: str) -> Parsed:
    """Text that matches `pattern` whole."""

    def parse(value: object) -> str:
        # `pulumi config set --path` turns a value of digits into a number.
        word = str(value) if type(value) is int else value
        if not isinstance(word, str) or len(word) > 512 or not re.fullmatch(pattern, word):
            raise ValueError(f"{show(value)} is not {noun}. {hint}")
        return word

    return Parsed(parse, {"type": "string", "pattern": f"^({pattern})$"})


class OneOrMany:
    """Annotation for a list that may be written as its only item."""

    def __get_pydantic_core_schema__(self, source: object, handler: pydantic.GetCoreSchemaHandler) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_before_validator_function(self._as_list, handler(source))

    def __get_pydantic_json_schema__(self, schema: Any, handler: pydantic.GetJsonSchemaHandler) -> dict[str, Any]:
        as_list = handler(schema)
        return {"anyOf": [as_list["items"], as_list]}

    @staticmethod
    def _as_list(value: object) -> object:
        # A parsed server or block is a named tuple, and still one item.
        return value if isinstance(value, list | tuple) and not hasattr(value, "_fields") else [value]


def is_dns_name(name: str) -> bool:
    return re.fullmatch(_DNS_NAME, name) is not None


def _raw_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        raise ValueError(f"{show(value)} was read as a fraction, which turns 1.20 into 1.2. Put it in quotes.")
    if not isinstance(value, str | int):
        raise ValueError(
            f'{show(value)} is not text. Write one string; a list has spaces between items, and "" is empty.'
        )
    return str(value)


def _quantity(value: object) -> str:
    amount = str(value) if type(value) in (int, float) else value
    if not isinstance(amount, str) or not re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,9})?([mkMGT]|[KMGT]i)?", amount):
        raise ValueError(f"{show(value)} is not a quantity. Write it as Kubernetes does, such as 100m, 0.5 or 256Mi.")
    return amount


def amount_of(quantity: str) -> float:
    """Return a quantity in cores or bytes."""
    digits = quantity.rstrip("mkKMGTi")
    suffix = quantity[len(digits) :]
    if suffix.endswith("i"):
        return float(digits) * float(1024 ** ("KMGT".index(suffix[0]) + 1))
    return float(digits) * {"": 1, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}[suffix]


Port = Annotated[int, whole_number(1, 65535, "a port")]
Mtu = Annotated[int, whole_number(576, 65535)]
Replicas = Annotated[int, whole_number(1, 1000)]
Seconds = Annotated[int, whole_number(1, 86400, "a number of seconds")]
Quantity = Annotated[str, Parsed(_quantity, {"type": ["string", "number"]})]
RawText = Annotated[str, Parsed(_raw_text, {"type": ["string", "boolean", "integer"]})]
DnsLabel = Annotated[
    str, text(DNS_LABEL, "a DNS label", "Use up to 63 of a-z, 0-9 and -, with a letter or digit at each end.")
]
DnsName = Annotated[
    str, text(_DNS_NAME, "a DNS name", "Use labels of a-z, 0-9 and -, joined by dots, with no dot at either end.")
]
LabelKey = Annotated[
    str,
    text(
        LABEL_KEY,
        "a label or taint key",
        "Write the key alone, with no value or effect, such as example.com/gpu.",
    ),
]
LabelValue = Annotated[
    str,
    text(f"({_LABEL_PART})?", "a label value", "Use up to 63 letters, digits, -, _ and dots."),
    # Labels such as `true` reach us as booleans.
    pydantic.BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value),
]
Labels = dict[LabelKey, LabelValue]
AnnotationKey = Annotated[
    str,
    text(
        rf"(?!(pulumi\.com|eyewall\.io|meta\.helm\.sh)/)({_DNS_NAME}/)?{_LABEL_PART}",
        "an annotation key of your own",
        "Write one such as example.com/owner. Those of pulumi.com, eyewall.io and meta.helm.sh are reserved.",
    ),
]
Annotations = dict[AnnotationKey, RawText]
HostPath = Annotated[
    str,
    text(
        r"(/(?!\.\.?(/|$))[-A-Za-z0-9_.@+]+)+/?",
        "an absolute path",
        "Start with / and use letters, digits and -_.@+ only, with no . or .. step.",
    ),
]
ImageReference = Annotated[
    str,
    text(
        rf"({_REGISTRY_HOST}/)?{_IMAGE_PATH}(/{_IMAGE_PATH})*({_IMAGE_TAG}({_IMAGE_DIGEST})?|{_IMAGE_DIGEST})",
        "an image with a tag or digest",
        "Write it as host/path:tag, host/path:tag@sha256:... or host/path@sha256:..., with a lower-case path.",
    ),
]
Registry = Annotated[
    str,
    text(
        rf"(?=[^/]*[.:]|localhost(/|$)){_REGISTRY_HOST}(/{_IMAGE_PATH})*",
        "a registry",
        "Write a full host name, with an optional port and path, and no scheme or final slash: mirror.example.com/k8s.",
    ),
]
