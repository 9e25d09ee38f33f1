"""Runs components under Pulumi's mocks and records what they register. It needs no CLI, plugin or cluster."""

import asyncio
import base64
import concurrent.futures
import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import pulumi
from pulumi.runtime import mocks, rpc, settings, stack

from eyewall.components import program
from eyewall.config import ClusterConfig
from eyewall.config.stack import PROJECT

HIDDEN = "[secret]"
Manifest = dict[str, Any]
# Kinds in an order in which they can be applied. The rest follow.
_ORDER = "ServiceAccount ClusterRole ClusterRoleBinding Role RoleBinding Secret ConfigMap Service Deployment DaemonSet"


class Registration(NamedTuple):
    """One resource: its URN, its inputs with secrets hidden, and the engine's request with its options."""

    urn: str
    inputs: Manifest
    request: Any

    @property
    def is_object(self) -> bool:
        return bool(self.request.type.startswith("kubernetes:"))


class _Echo(pulumi.runtime.Mocks):
    def new_resource(self, args: pulumi.runtime.MockResourceArgs) -> tuple[str, Manifest]:
        return args.name, args.inputs

    def call(self, args: pulumi.runtime.MockCallArgs) -> tuple[Manifest, None]:
        return {}, None


class _Recorder(mocks.MockMonitor):
    def __init__(self) -> None:
        super().__init__(_Echo())
        self.registrations: list[Registration] = []

    def RegisterResource(self, request: Any) -> Any:  # noqa: N802
        response = super().RegisterResource(request)  # type: ignore[no-untyped-call]
        self.registrations.append(Registration(response.urn, _plain(dict(request.object.items())), request))
        return response


def _plain(value: Any) -> Any:
    """Turn the engine's wire form into plain data. It carries every number as a float."""
    if hasattr(value, "keys"):
        if rpc._special_sig_key in value:
            # The SDK wraps a Secret's data whole. Its keys are no secret, and a manifest needs them.
            hidden = value["value"]
            return dict.fromkeys(sorted(hidden.keys()), HIDDEN) if hasattr(hidden, "keys") else HIDDEN
        return {key: _plain(value[key]) for key in sorted(value.keys())}
    if hasattr(value, "items"):
        return [_plain(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def record(declare: Callable[[], object]) -> list[Registration]:
    """Run `declare` as a Pulumi program, and return what it registered, sorted by URN."""
    recorder = _Recorder()

    async def run() -> None:
        logger = logging.getLogger(__name__)
        logger.disabled = True
        # set_mocks keeps the Outputs of a program that failed, and they would be awaited for ever.
        settings.SETTINGS.outputs = set()
        pulumi.runtime.set_mocks(recorder.mocks, PROJECT, "render", preview=False, monitor=recorder, logger=logger)
        declare()
        await stack.wait_for_rpcs()

    # A thread of its own has its own event loop and its own copy of Pulumi's settings.
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, run()).result()
    return sorted(recorder.registrations, key=lambda registration: registration.urn)


def record_stack(config: ClusterConfig) -> list[Registration]:
    """Record the stock program, with placeholders for its secrets."""
    secrets = {}
    if config.monitors.dns.karmada.enable:
        from eyewall.components.monitors.karmada import PLACEHOLDER_KUBECONFIG

        secrets["karmada_kubeconfig"] = PLACEHOLDER_KUBECONFIG
    return record(lambda: program.declare(config, secrets))


def render(config: ClusterConfig) -> list[Manifest]:
    """Return the objects that `pulumi up` ends with."""
    manifests = [found.inputs for found in record_stack(config) if found.is_object]
    for secret in (manifest for manifest in manifests if manifest["kind"] == "Secret" and "data" in manifest):
        secret["data"] = dict.fromkeys(secret["data"], base64.b64encode(HIDDEN.encode()).decode())
    return sorted(manifests, key=_place)


def _place(manifest: Manifest) -> tuple[int, str, str]:
    order = _ORDER.split()
    kind = manifest["kind"]
    return order.index(kind) if kind in order else len(order), kind, manifest["metadata"]["name"]
