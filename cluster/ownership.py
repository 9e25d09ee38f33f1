"""Whose object is this?"""

from eyewall.changes.facts import Json
from eyewall.config import constants

# `eyewall adopt` sets it on the objects that it prepared, and the `pulumi up` that takes them over removes it.
ADOPTION_MARK = "eyewall.io/adoption"


def is_ours(live: Json) -> bool:
    return bool(_annotations(live).get(constants.OWNER_ANNOTATION) == constants.FIELD_MANAGER)


def is_marked(live: Json) -> bool:
    return ADOPTION_MARK in _annotations(live)


def _annotations(live: Json) -> Json:
    return live.get("metadata", {}).get("annotations") or {}
