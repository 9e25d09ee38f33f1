"""What a check reports, and the exception that carries every report at once."""

import json
from collections.abc import Iterable
from typing import Literal, NamedTuple


class Problem(NamedTuple):
    """One finding about `setting`. `related` names the other settings that the finding rests on."""

    setting: str
    message: str
    severity: Literal["error", "warning"] = "error"
    related: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.setting}: {self.message}" if self.setting else self.message


def error(setting: str, message: str, *related: str) -> Problem:
    return Problem(setting, message, "error", related)


def warning(setting: str, message: str, *related: str) -> Problem:
    return Problem(setting, message, "warning", related)


def errors_in(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.severity == "error"]


class ConfigError(ValueError):
    """Settings were refused. `problems` holds every error, followed by the warnings."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(problems, key=lambda problem: problem.severity))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(f"{problem.severity}: {problem}" for problem in self.problems)


def show(value: object) -> str:
    """Quote a user's value for a message: on one line, and short."""
    text = json.dumps(value, default=str, skipkeys=True)
    return text if len(text) <= 80 else f"{text[:77]}..."
