"""The list of intended differences, and how a comparison is held against it."""

import re
from pathlib import Path
from typing import Annotated

import pydantic
import yaml

from sandbox.cilium import programs

LIST = Path(__file__).with_suffix(".yaml")
FEATURES = {file.stem: file for file in sorted(LIST.with_name("features").glob("*.yaml"))}
Text = Annotated[str, pydantic.Field(min_length=1)]


class Entry(pydantic.BaseModel, extra="forbid"):
    reason: Text
    differences: Annotated[list[Text], pydantic.Field(min_length=1)]
    minors: Annotated[list[str], pydantic.Field(min_length=1)] = list(programs.buildable())

    @pydantic.field_validator("minors")
    @classmethod
    def _are_built(cls, minors):
        """An entry for any other would never be checked."""
        assert set(minors) <= set(programs.buildable()), "names a minor that the sandbox cannot build"
        return minors


class Feature(pydantic.BaseModel, extra="forbid"):
    """A file in features/: chart values that turn something on, and the differences that only they bring."""

    values: dict
    intended: list[Entry] = []
    objects: list[dict] = []
    """What the cluster must hold before the chart is installed."""


def read_feature(name):
    return Feature.model_validate(yaml.safe_load(FEATURES[name].read_text()))


def read(text):
    return pydantic.TypeAdapter(list[Entry]).validate_python(yaml.safe_load(text))


def judge(differences, entries, minor):
    """Return the differences that no entry lists, and the entries' lines that match none."""
    written = [line for entry in entries if minor in entry.minors for line in entry.differences]
    lines = [each for line in written for each in _expanded(line)]
    matched = {line: [each for each in differences if _matches(line, each)] for line in lines}
    listed = {each for found in matched.values() for each in found}
    return [each for each in differences if each not in listed], [line for line in lines if not matched[line]]


def _expanded(line):
    """`<a|b>` makes one line of each choice, and each must match something."""
    choice = re.search(r"<([^<>]*\|[^<>]*)>", line)
    if not choice:
        return [line]
    start, end = line[: choice.start()], line[choice.end() :]
    return [each for word in choice[1].split("|") for each in _expanded(start + word + end)]


def _matches(line, difference):
    return re.fullmatch(".*".join(map(re.escape, line.split("*"))), difference) is not None
