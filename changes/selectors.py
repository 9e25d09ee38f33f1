"""A workload's selector, after the user's transformations, against the one in the cluster.

A selector cannot be edited. A new one means a new workload, and the old one's pods go from every node at once.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from eyewall.changes import naming
from eyewall.changes.facts import Json, ObjectRef
from eyewall.config.problems import Problem, error, warning


class Selection(NamedTuple):
    workload: ObjectRef
    planned: Json
    """The selector before any transformation."""
    selector: Json
    pod_labels: Mapping[str, str]


def inherited_labels(planned: Json, live: Json | None) -> dict[str, str]:
    """The labels that a live selector has beyond ours. Earlier releases let a transformation's pod labels in there."""
    ours, found = _labels(planned), _labels(live or {})
    return {key: value for key, value in found.items() if key not in ours} if ours.items() <= found.items() else {}


def check(selection: Selection, live: Json | None) -> Iterator[Problem]:
    """`live` is None for a workload that does not exist yet."""
    workload, planned, selector, pod_labels = selection
    is_as_planned = _terms(selector) == _terms(planned)
    running = naming.of_selector(workload.name, _labels(live or {}))
    if live and running and is_as_planned and _labels(live) != _labels(planned):
        setting, its_naming = running
        yield error(
            setting,
            f"gives {workload} the selector {describe(planned)}, and it runs with {describe(live)}. A selector cannot "
            f"change, so all its pods would be deleted at once. Set {setting} to {its_naming}.",
        )
        return
    inherited = inherited_labels(planned, live)
    keeps_inherited = bool(inherited) and is_as_planned
    if live is not None and _terms(selector) != _terms(live) and not keeps_inherited:
        yield error(
            "",
            f"{workload} selects {describe(live)}, and this program would make that {describe(selector)}. A selector "
            "cannot change, so all its pods would be deleted at once. Have your transformations leave spec.selector "
            "as it runs; a label for pods goes in spec.template.metadata.labels.",
        )
        return
    for key, value in _labels(live or selector).items():
        if key in inherited and key not in pod_labels:
            yield warning("", f"The pods of {workload} keep the label {key}={value}, because its selector holds it.")
        elif pod_labels.get(key) != value:
            yield error(
                "",
                f"{workload} selects {key}={value}, and a transformation gives its pods "
                f"{f'{key}={pod_labels[key]}' if key in pod_labels else 'no such label'}. A selector cannot change "
                "without deleting all its pods at once. Keep that label, and use another key for yours.",
            )


def describe(selector: Json) -> str:
    labels, expressions = _terms(selector)
    terms = [f"{key}={value}" for key, value in sorted(labels.items())]
    return ",".join(terms + [f"{term['key']} {term['operator']}" for term in expressions])


def _labels(selector: Json) -> dict[str, str]:
    return dict(selector.get("matchLabels") or {})


def _terms(selector: Json) -> tuple[dict[str, str], list[Json]]:
    return _labels(selector), selector.get("matchExpressions") or []
