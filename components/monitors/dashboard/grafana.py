"""Lays panels out, in Grafana's JSON model."""

import string
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

UID = "eyewall-network"
# The variables, as a query uses them. With "All" each matches anything, so a series may lack the label.
IN_CLUSTER = 'cluster=~"$cluster"'
ON_NODE = 'node=~"$node"'

_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
_GRID_WIDTH = 24
_HEIGHT = 8
_PER_LINE = 2


class Graph(NamedTuple):
    title: str
    description: str
    query: str
    legend: str
    unit: str = "short"
    bad_from: float | None = None


class Column(NamedTuple):
    title: str
    query: str
    """It gives one value for each `node`."""
    bad_from: float = 1
    unit: str = "short"


class Table(NamedTuple):
    title: str
    description: str
    columns: Sequence[Column]


Rows = Mapping[str, Sequence[Graph | Table]]


def dashboard(rows: Rows, list_of_nodes: str) -> dict[str, Any]:
    """`list_of_nodes` is a selector that gives a series for each node."""
    return {
        "uid": UID,
        "title": "Network (Eyewall)",
        "tags": ["eyewall", "network"],
        "schemaVersion": 39,
        "editable": False,
        # All graphs share one crosshair.
        "graphTooltip": 1,
        "refresh": "1m",
        "time": {"from": "now-3h", "to": "now"},
        "templating": {
            "list": [
                {"name": "datasource", "label": "Data source", "type": "datasource", "query": "prometheus"},
                _variable("cluster", "up"),
                _variable("node", list_of_nodes),
            ]
        },
        "panels": [{"id": number, **panel} for number, panel in enumerate(_laid_out(rows), start=1)],
    }


def _variable(label: str, selector: str) -> dict[str, Any]:
    return {
        "name": label,
        "label": label.capitalize(),
        "type": "query",
        "datasource": _SOURCE,
        "query": f"label_values({selector}, {label})",
        # Whenever the time range changes, and in alphabetical order.
        "refresh": 2,
        "sort": 1,
        "multi": True,
        "includeAll": True,
        "allValue": ".*",
        "current": {"text": "All", "value": "$__all"},
    }


def _laid_out(rows: Rows) -> Iterator[dict[str, Any]]:
    top = 0
    for title, panels in rows.items():
        if not panels:
            continue
        yield {
            "type": "row",
            "title": title,
            "collapsed": False,
            "gridPos": {"x": 0, "y": top, "w": _GRID_WIDTH, "h": 1},
        }
        top += 1
        for start in range(0, len(panels), _PER_LINE):
            line = panels[start : start + _PER_LINE]
            width = _GRID_WIDTH // len(line)
            for place, panel in enumerate(line):
                position = {"x": place * width, "y": top, "w": width, "h": _HEIGHT}
                common = {"title": panel.title, "description": panel.description, "datasource": _SOURCE}
                yield common | {"gridPos": position} | (_graph(panel) if isinstance(panel, Graph) else _table(panel))
            top += _HEIGHT


def _thresholds(bad_from: float) -> dict[str, Any]:
    return {"mode": "absolute", "steps": [{"color": "green", "value": None}, {"color": "red", "value": bad_from}]}


def _graph(graph: Graph) -> dict[str, Any]:
    defaults: dict[str, Any] = {"unit": graph.unit, "min": 0}
    if graph.bad_from is not None:
        defaults |= {"thresholds": _thresholds(graph.bad_from), "custom": {"thresholdsStyle": {"mode": "dashed"}}}
    return {
        "type": "timeseries",
        "targets": [{"refId": "A", "expr": graph.query, "legendFormat": graph.legend}],
        "fieldConfig": {"defaults": defaults, "overrides": []},
        "options": {
            "legend": {"showLegend": True, "displayMode": "list"},
            "tooltip": {"mode": "multi", "sort": "desc"},
        },
    }


def _table(table: Table) -> dict[str, Any]:
    columns = dict(zip(string.ascii_uppercase, table.columns, strict=False))
    # Grafana numbers the value's field only where a panel has several queries.
    titles = {(f"Value #{key}" if len(columns) > 1 else "Value"): column.title for key, column in columns.items()}
    return {
        "type": "table",
        "targets": [
            {"refId": key, "expr": column.query, "format": "table", "instant": True} for key, column in columns.items()
        ],
        "transformations": [
            {"id": "merge", "options": {}},
            {
                "id": "organize",
                "options": {"excludeByName": {"Time": True}, "renameByName": {"node": "Node", **titles}},
            },
        ],
        "fieldConfig": {"defaults": {}, "overrides": list(map(_coloured, table.columns))},
        "options": {"showHeader": True},
    }


def _coloured(column: Column) -> dict[str, Any]:
    properties = {
        "unit": column.unit,
        # A gap must not pass for health.
        "mappings": [
            {"type": "special", "options": {"match": "null", "result": {"text": "unknown", "color": "orange"}}}
        ],
        "thresholds": _thresholds(column.bad_from),
        "color": {"mode": "thresholds"},
        "custom.cellOptions": {"type": "color-text"},
    }
    return {
        "matcher": {"id": "byName", "options": column.title},
        "properties": [{"id": name, "value": value} for name, value in properties.items()],
    }
