"""Follows labels through a query, and fails where it reads a metric or a label that is not there."""

import promql_parser as promql

# They take the labels of their input, whatever `by` says.
_SELECTING = ("topk", "bottomk")
# Prometheus adds it only where it does not honour a series' own labels.
_OPTIONAL = {"exported_node"}


def labels_of(query, metrics):
    """The labels of the result. `metrics` has the labels of each metric."""
    return _labels(promql.parse(query), metrics)


def read(query):
    names = set()
    promql.walk(promql.parse(query), lambda node: names.add(getattr(_selector(node), "name", None)))
    return names - {None}


def _selector(node):
    node = node.vector_selector if isinstance(node, promql.MatrixSelector) else node
    return node if isinstance(node, promql.VectorSelector) else None


def _labels(node, metrics):
    """None for a plain number or text."""
    if selector := _selector(node):
        assert selector.name in metrics, f"no metric {selector.name}"
        _require({each.name for each in selector.matchers.matchers}, metrics[selector.name], node)
        return set(metrics[selector.name])
    if isinstance(node, promql.AggregateExpr):
        return _aggregated(node, _labels(node.expr, metrics))
    if isinstance(node, promql.BinaryExpr):
        return _joined(node, _labels(node.lhs, metrics), _labels(node.rhs, metrics))
    if isinstance(node, promql.Call):
        vectors = [labels for each in node.args if (labels := _labels(each, metrics)) is not None]
        if node.func.name == "label_replace":
            _require({node.args[3].val} - _OPTIONAL, vectors[0], node)
            return vectors[0] | {node.args[1].val}
        return set() if node.func.name == "absent" else next(iter(vectors), None)
    return None if isinstance(node, promql.NumberLiteral | promql.StringLiteral) else _labels(node.expr, metrics)


def _aggregated(node, labels):
    if str(node.op) in _SELECTING:
        return labels
    named = set(node.modifier.labels) if node.modifier else set()
    if node.modifier and node.modifier.type == promql.AggModifierType.Without:
        return labels - named
    _require(named, labels, node)
    return named


def _joined(node, left, right):
    if left is None or right is None:
        return right if left is None else left
    if str(node.op) == "or":
        return left & right
    matching = node.modifier and node.modifier.matching
    assert not matching or matching.type == promql.LabelModifierType.Exclude, "`on` would lose a `cluster` label"
    ignored = set(matching.labels) if matching else set()
    _require(ignored - _OPTIONAL, left | right, node)
    assert left - ignored == right - ignored, f"{left ^ right} keeps the two sides of {node} from matching"
    return left if str(node.op) in ("and", "unless") else left - ignored


def _require(wanted, labels, node):
    assert wanted <= labels, f"no label {wanted - labels} in {node}"
