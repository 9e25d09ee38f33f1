"""Whether labels meet a selector, as Kubernetes decides it. Selectors are plain data, so live ones fit too."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Data = Mapping[str, Any]
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
HOSTNAME = "kubernetes.io/hostname"


def node_terms(affinity: Data | None) -> list[Data] | None:
    """The required terms, of which a node must match one. None where any node will do."""
    required = ((affinity or {}).get("nodeAffinity") or {}).get(REQUIRED)
    return None if required is None else list(required.get("nodeSelectorTerms") or ())


def pod_terms(affinity: Data | None, kind: str) -> list[Data]:
    """The required terms of `podAffinity` or `podAntiAffinity`."""
    return list(((affinity or {}).get(kind) or {}).get(REQUIRED) or ())


def allows_node(affinity: Data | None, name: str, labels: Mapping[str, str]) -> bool:
    terms = node_terms(affinity)
    return terms is None or any(_matches(term, name, labels) for term in terms)


def _matches(term: Data, name: str, labels: Mapping[str, str]) -> bool:
    on_labels = [holds(each, labels) for each in term.get("matchExpressions") or ()]
    on_name = [holds(each, {"metadata.name": name}) for each in term.get("matchFields") or ()]
    return bool(on_labels or on_name) and all([*on_labels, *on_name])


def selects(selector: Data, labels: Mapping[str, str]) -> bool:
    """For a label selector."""
    has_labels = (selector.get("matchLabels") or {}).items() <= labels.items()
    return has_labels and all(holds(each, labels) for each in selector.get("matchExpressions") or ())


def holds(requirement: Data, labels: Mapping[str, str]) -> bool:
    operator, value, wanted = requirement["operator"], labels.get(requirement["key"]), requirement.get("values") or []
    if operator in ("Gt", "Lt"):
        number, bound = _number(value), _number(wanted[0] if len(wanted) == 1 else None)
        return number is not None and bound is not None and (number > bound if operator == "Gt" else number < bound)
    is_met = value is not None if operator in ("Exists", "DoesNotExist") else value in wanted
    return is_met == (operator in ("Exists", "In"))


def _number(text: object) -> int | None:
    """Python would also read 1_000, and numbers beyond 64 bits."""
    is_digits = isinstance(text, str) and re.fullmatch("[0-9]{1,63}", text)
    return int(str(text)) if is_digits and int(str(text)) < 2**63 else None


def covers(wide: Data, narrow: Data) -> bool:
    """Whether one pod spec surely selects every node that another does. It errs towards no."""
    return all(
        any(all(_follows(wanted, given) for wanted in term) for term in _alternatives(wide))
        for given in _alternatives(narrow)
    )


def _alternatives(pod: Data) -> Iterator[list[Data]]:
    """Each way for a node to be selected, as the requirements that it must then meet."""
    selector = {"kubernetes.io/os": "linux", **(pod.get("nodeSelector") or {})}
    always: list[Data] = [{"key": key, "operator": "In", "values": [value]} for key, value in selector.items()]
    terms = node_terms(pod.get("affinity"))
    for term in [{}] if terms is None else terms:
        # No label's key has a space, so the node's name cannot be taken for one.
        on_name = [{**each, "key": "its name"} for each in term.get("matchFields") or ()]
        yield [*always, *(term.get("matchExpressions") or ()), *on_name]


def _follows(wanted: Data, given: Sequence[Data]) -> bool:
    return any(_implies(each, wanted) for each in given if each["key"] == wanted["key"])


def _implies(given: Data, wanted: Data) -> bool:
    operators, values = (given["operator"], wanted["operator"]), given.get("values") or []
    if given["operator"] == "In":
        return all(holds(wanted, {wanted["key"]: value}) for value in values)
    if given["operator"] == "DoesNotExist":
        return holds(wanted, {})
    if operators == ("NotIn", "NotIn"):
        return set(wanted["values"]) <= set(values)
    if operators in (("Gt", "Gt"), ("Lt", "Lt")):
        return bool(values == wanted["values"]) or holds(wanted, {wanted["key"]: values[0]})
    return bool(wanted["operator"] == "Exists" and given["operator"] != "NotIn")


def as_text(requirement: Data) -> str:
    """As the API server's `labelSelector` takes it."""
    key, listed = str(requirement["key"]), ",".join(requirement.get("values") or ())
    return {
        "In": f"{key} in ({listed})",
        "NotIn": f"{key} notin ({listed})",
        "Exists": key,
        "DoesNotExist": f"!{key}",
        "Gt": f"{key}>{listed}",
        "Lt": f"{key}<{listed}",
    }[requirement["operator"]]
