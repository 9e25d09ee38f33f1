"""`eyewall schema`: one JSON Schema for stack files and for bare mappings of settings."""

import argparse
import json
from typing import Any

from eyewall.config import base, stack
from eyewall.config.model import ClusterSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: argparse.Namespace) -> int:
    print(json.dumps(schema(), indent=2))
    return 0


def schema() -> dict[str, Any]:
    settings = ClusterSettings.model_json_schema()
    for group in (settings, *settings["$defs"].values()):
        group["properties"] = _as_accepted(group["properties"])
        # A required key may be written either way, which `validate` checks.
        group.pop("required", None)
    keys = {**settings["properties"], **{key: {"description": "A secret."} for key in stack.SECRET_KEYS}}
    config = {
        "description": "A Pulumi stack's keys.",
        "type": "object",
        "properties": {**keys, **{f"{stack.PROJECT}:{key}": value for key, value in keys.items()}},
        "patternProperties": {f"^(?!{stack.PROJECT}:)[^:]+:": {}},
        "additionalProperties": False,
    }
    stack_file = {key: config if key == "config" else {} for key in stack.FILE_KEYS}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **settings,
        "title": "Eyewall",
        "description": "A Pulumi stack file for Eyewall, or a bare mapping of its settings.",
        "properties": {**settings["properties"], **stack_file},
        "patternProperties": {"^[^:]+:": {}},
    }


def _as_accepted(properties: dict[str, Any]) -> dict[str, Any]:
    """Add what the model takes beyond pydantic's view: snake_case keys, and booleans that Pulumi stored as text."""
    accepted = {}
    for key, value in properties.items():
        value.pop("title", None)
        if value.get("type") == "boolean":
            del value["type"]
            value["enum"] = [True, False, "true", "false"]
        accepted[key] = value
        accepted[base.snake(key)] = value
    return accepted
