"""Whose object is this?"""

from eyewall.cluster.client import Json
from eyewall.config import names

# The provider creates objects under a field manager of its own, so only this annotation is on every one of ours.
OWNER_ANNOTATION = "pulumi.com/patchFieldManager"
# `eyewall adopt` sets it on the objects that it prepared, and the `pulumi up` that takes them over removes it.
ADOPTION_MARK = "eyewall.io/adoption"


def is_ours(live: Json) -> bool:
    return bool(_annotations(live).get(OWNER_ANNOTATION) == names.FIELD_MANAGER)


def is_marked(live: Json) -> bool:
    return ADOPTION_MARK in _annotations(live)


def _annotations(live: Json) -> Json:
    return live.get("metadata", {}).get("annotations") or {}
