"""Names that CoreDNS answers itself, or asks for under another name."""

import re
from typing import TYPE_CHECKING, Annotated, Literal, Self, Unpack

import pydantic
from pydantic import Field

from eyewall.config import addresses, name_patterns, values
from eyewall.config.base import Settings
from eyewall.config.problems import show

if TYPE_CHECKING:
    from eyewall.config import typed

# Names such as Active Directory's _msdcs have underscores, and people copy them with a final dot.
NAME = r"([-a-z0-9_]{1,63}\.)*[-a-z0-9_]{1,63}\.?"
NAME_HINT = "Use labels of a-z, 0-9, - and _, joined by dots."
_PART_OF_A_NAME = r"[-a-z0-9_.]+"
_GROUP = r"\{(0|[1-9][0-9]?)\}"

HostName = Annotated[str, values.text(rf"(?!.{{255}}){NAME}", "a DNS name", NAME_HINT)]
Pattern = Annotated[str, values.text(r"[!-~]+", "a name or pattern", "Write one word of plain ASCII.")]
Replacement = Annotated[
    str,
    values.text(
        rf"([-a-z0-9_.]|{_GROUP})+", "a name", "Use a-z, 0-9, -, _ and dots, and {1} for a pattern's first group."
    ),
]


def _check_pattern(pattern: str, replacement: str) -> None:
    try:
        groups = name_patterns.groups_in(pattern)
    except ValueError as reason:
        raise ValueError(
            f"{show(pattern)} is not a regular expression that CoreDNS is sure to start with: {reason}. Use Go's "
            "syntax for the characters of DNS names, which has no look-around and no back-references."
        ) from None
    # {0} is the whole match, and CoreDNS counts it against the groups too.
    used = set(map(int, re.findall(_GROUP, replacement)))
    if max(len(used), *used, 0) > groups:
        raise ValueError(
            f"{show(replacement)} uses more groups than the {groups} of {show(pattern)}, so CoreDNS would not start or "
            "not fill them in. Put each part that you use in round brackets."
        )


class DnsHosts(Settings):
    entries: dict[HostName, Annotated[tuple[addresses.IpAddress, ...], values.OneOrMany()]] = Field(
        {}, description="Addresses by name. Every other name goes on to Kubernetes and the upstreams."
    )
    ttl_seconds: Annotated[int, values.whole_number(1, 65535)] | None = Field(
        None, description="How long a client may keep them. Unset: CoreDNS's 3600. The cache's limit applies too."
    )
    reverse: bool = Field(True, description="Answer reverse lookups of these addresses too.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.DnsHostsDict]) -> None: ...


class DnsAnswerRewrite(Settings):
    pattern: Pattern = Field(description="A regular expression for a name in the answer.")
    to: Replacement = Field(description="What that name becomes, with `{1}` for the first group.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.DnsAnswerRewriteDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _is_valid(self) -> Self:
        _check_pattern(self.pattern, self.to)
        return self


class DnsRewrite(Settings):
    match: Literal["exact", "prefix", "suffix", "substring", "regex"] = Field(
        "exact", description="How `name` is compared. CoreDNS adds a final dot to all but a regular expression."
    )
    name: Pattern = Field(description="The name that is asked for, a part of it, or a regular expression.")
    to: Replacement = Field(description="What takes its place. With `regex`: the whole name, with `{1}` for a group.")
    restore_answer: bool = Field(
        True, description="Answer under the name that was asked for, without which most clients drop the answer."
    )
    answer_name: DnsAnswerRewrite | None = Field(
        None, description="Your own rule for the names of the answer's records, in place of `restoreAnswer`."
    )
    answer_value: DnsAnswerRewrite | None = Field(
        None, description="A rule for the names inside records, such as a CNAME's or SRV's target."
    )
    stop: bool = Field(True, description="Off: later entries go on to rewrite the new name.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.DnsRewriteDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _is_valid(self) -> Self:
        if self.match == "regex":
            _check_pattern(self.name, self.to)
            return self
        for word in (self.name, self.to):
            if not re.fullmatch(NAME if self.match == "exact" else _PART_OF_A_NAME, word):
                raise ValueError(f"{show(word)} is not a DNS name. {NAME_HINT} For a pattern, set match to regex.")
        return self

    @property
    def restores_answer_by_option(self) -> bool:
        """An exact rule always restores it, and CoreDNS refuses the option beside a rule of your own."""
        return self.restore_answer and self.match != "exact" and not self.answer_name

    def applies_to(self, name: str) -> bool:
        asked, wanted = (f"{each.removesuffix('.')}." for each in (name, self.name))
        if self.match == "regex":
            return name_patterns.matches(self.name, asked)
        return {
            "exact": asked == wanted,
            "prefix": asked.startswith(wanted),
            "suffix": asked.endswith(wanted),
            "substring": wanted in asked,
        }[self.match]
