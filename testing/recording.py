"""Runs a program under Pulumi's mocks, and records what it registers."""

import asyncio
import concurrent.futures
import json
import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import pulumi
from pulumi.runtime import mocks, settings, stack
from pulumi.runtime.proto import engine_pb2

from eyewall.changes.facts import Json
from eyewall.components import program
from eyewall.components.rendering import without_secrets
from eyewall.components.updates.trees import from_wire
from eyewall.config import ClusterConfig
from eyewall.config.stack import PROJECT

_KARMADA_STAND_IN = {
    "current-context": "karmada",
    "clusters": [{"name": "karmada", "cluster": {"server": "https://karmada.invalid"}}],
    "users": [{"name": "karmada", "user": {"token": "stand-in"}}],
}


class Registration(NamedTuple):
    """One resource, as the program handed it to Pulumi."""

    urn: str
    type: str
    inputs: Json
    """For a Kubernetes object, its manifest. A Secret's values are placeholders."""
    dependencies: list[str]
    """The URNs of what it comes after."""
    protect: bool
    request: Any
    """The engine's own request, for any other option."""

    @property
    def is_object(self) -> bool:
        return self.type.startswith("kubernetes:")


class Recording(NamedTuple):
    resources: list[Registration]
    """Sorted by URN."""
    warnings: list[str]

    @property
    def registered(self) -> dict[str, Registration]:
        """The Kubernetes objects' registrations, by `Kind/name`."""
        found: dict[str, Registration] = {}
        for each in (each for each in self.resources if each.is_object):
            key = f"{each.inputs['kind']}/{each.inputs['metadata']['name']}"
            if found.setdefault(key, each) is not each:
                raise ValueError(f"The program declares {key} twice. Record one cluster at a time, or use `resources`.")
        return found

    @property
    def objects(self) -> dict[str, Json]:
        """The Kubernetes objects' manifests, by `Kind/name`."""
        return {key: each.inputs for key, each in self.registered.items()}


def objects(config: ClusterConfig) -> dict[str, Json]:
    """The manifests that the stock program declares for `config`, by `Kind/name`."""
    return record_stack(config).objects


def record_stack(config: ClusterConfig) -> Recording:
    """Record the stock program, with stand-ins for its secrets."""
    karmada, secrets = config.monitors.dns.karmada, {}
    if karmada.enable:
        context = {"name": karmada.context or "karmada", "context": {"cluster": "karmada", "user": "karmada"}}
        secrets["karmada_kubeconfig"] = json.dumps({**_KARMADA_STAND_IN, "contexts": [context]})
    return record(lambda: program.declare(config, secrets))


def record(declare: Callable[[], object]) -> Recording:
    """Run `declare` as a Pulumi program. Whatever it raises is raised here."""
    monitor, engine = _Monitor(), _Engine()

    async def run() -> None:
        # set_mocks keeps the Outputs of a program that failed, and they would be awaited for ever.
        settings.SETTINGS.outputs = set()
        pulumi.runtime.set_mocks(monitor.mocks, PROJECT, "render", preview=False, monitor=monitor)
        settings.SETTINGS.engine = engine
        declare()
        await stack.wait_for_rpcs()

    # A thread of its own has its own event loop and its own copy of Pulumi's settings, so your mocks stay as they are.
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, run()).result()
    return Recording(sorted(monitor.registrations, key=lambda each: each.urn), engine.warnings)


class _Echo(pulumi.runtime.Mocks):
    def new_resource(self, args: pulumi.runtime.MockResourceArgs) -> tuple[str, Json]:
        return args.name, args.inputs

    def call(self, args: pulumi.runtime.MockCallArgs) -> tuple[Json, None]:
        return {}, None


class _Engine(mocks.MockEngine):
    def __init__(self) -> None:
        super().__init__(logging.getLogger(__name__))
        self.warnings: list[str] = []

    def Log(self, request: Any) -> None:  # noqa: N802
        if request.severity == engine_pb2.WARNING:
            self.warnings.append(request.message)


class _Monitor(mocks.MockMonitor):
    def __init__(self) -> None:
        super().__init__(_Echo())
        self.registrations: list[Registration] = []

    def RegisterResource(self, request: Any) -> Any:  # noqa: N802
        response = super().RegisterResource(request)  # type: ignore[no-untyped-call]
        inputs = from_wire(dict(request.object.items()))
        if request.type.startswith("kubernetes:") and "kind" in inputs:
            inputs = without_secrets(inputs)
        self.registrations.append(
            Registration(response.urn, request.type, inputs, list(request.dependencies), request.protect, request)
        )
        return response
