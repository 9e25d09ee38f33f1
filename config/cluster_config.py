"""Settings that passed every check."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self, Unpack

import pydantic

from eyewall.config import base, checks
from eyewall.config.base import camel
from eyewall.config.checks import apiserver_address, monitors
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import ConfigError, Problem, errors_in
from eyewall.config.stack import Stack

if TYPE_CHECKING:
    from eyewall.config.typed import ClusterConfigDict


class ClusterConfig(ClusterSettings):
    """One cluster's network. Raises `ConfigError`, with every problem at once, for what would not work."""

    def __init__(self, /, **settings: "Unpack[ClusterConfigDict]") -> None:
        self._fill(dict(settings))

    def _fill(self, values: dict[str, Any]) -> None:
        try:
            super()._fill(values)
        except pydantic.ValidationError:
            from eyewall.config import diagnosis

            raise ConfigError(diagnosis.diagnose(values, checks.run)) from None
        problems = checks.run(self)
        if errors_in(problems):
            raise ConfigError(problems)

    @classmethod
    def from_stack(cls, stack: Stack) -> Self:
        """Check a stack's settings. Unlike a program, a stack has no other way to name the endpoint."""
        with contextlib.suppress(ConfigError):
            config = cls(**stack.settings)
            if not errors_in([*stack.problems, *stack_checks(config, stack)]):
                return config
        from eyewall.config import diagnosis

        # Mark each key that could not be read as invalid, or the checks would judge its default in its place.
        unread = {problem.setting: _UNREAD for problem in stack.problems}
        found = diagnosis.diagnose(
            {**stack.settings, **unread}, lambda model: [*stack_checks(model, stack), *checks.run(model)]
        )
        raise ConfigError([*stack.problems, *(problem for problem in found if not _is_about(problem, unread))])

    def derive(self, /, **changes: "Unpack[ClusterConfigDict]") -> Self:
        """These settings with `changes` merged in key by key, checked again.

        A list is replaced whole, and None takes a key away. What came from a preset follows a new `distribution`.
        """
        return self.model_construct(**base.merged(type(self), self.given(self), changes))

    @property
    def warnings(self) -> tuple[Problem, ...]:
        """What works, but may not be what was meant."""
        return tuple(checks.run(self))


_UNREAD = object()


def checked(config: ClusterSettings) -> ClusterConfig:
    """Check settings once more before they are declared: Python has ways to change even a frozen object."""
    kind = type(config) if isinstance(config, ClusterConfig) else ClusterConfig
    as_held = kind.model_construct(**base.held_values(config))
    # The original knows which values the user gave, and some warnings depend on that.
    return config if isinstance(config, ClusterConfig) and dict(config) == dict(as_held) else as_held


def stack_checks(config: ClusterSettings, stack: Stack) -> Iterator[Problem]:
    """What a program may pass as arguments, a stack must hold."""
    yield from apiserver_address.require(config)
    yield from monitors.require_karmada_secret(config, given="karmada_kubeconfig" in stack.secrets)


def _is_about(problem: Problem, keys: Mapping[str, object]) -> bool:
    return camel(problem.setting.partition("[")[0]) in map(camel, keys)
