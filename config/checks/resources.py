"""Requests that no node can give, and limits that a program cannot run in. Preflight compares with the real nodes."""

from collections.abc import Iterator
from typing import NamedTuple

from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning
from eyewall.config.values import amount_of
from eyewall.config.workload import Resources


class _Program(NamedTuple):
    title: str
    memory_to_start: str
    usual_memory: str
    usual_cpu: str = "10m"


class _Request(NamedTuple):
    unusual: str
    implausible: str
    hint: str


# For the compiled programs, `memory_to_start` errs low, so that no limit that works is refused.
_PROGRAMS = {
    "cilium.agent": _Program("the agent", "56Mi", "200Mi", "100m"),
    "cilium.operator": _Program("the operator", "28Mi", "64Mi"),
    "cilium.envoy": _Program("Envoy", "16Mi", "64Mi"),
    "cilium.hubble.relay": _Program("Relay", "12Mi", "32Mi"),
    "cilium.hubble.ui": _Program("the UI's nginx", "6Mi", "16Mi"),
    "cilium.hubble.ui.backend": _Program("the UI's backend", "12Mi", "32Mi"),
    "flannel": _Program("flannel", "10Mi", "50Mi"),
    "kubeProxy": _Program("kube-proxy", "14Mi", "50Mi"),
    "coredns": _Program("CoreDNS", "12Mi", "64Mi"),
    "monitors.dns": _Program("the detector", "48Mi", "48Mi"),
    "monitors.serviceMap": _Program("the monitor", "48Mi", "48Mi"),
}
_REQUESTS = {
    "cpu": _Request("8", "64", "a thousandth of a core is m, as in 100m"),
    "memory": _Request("16Gi", "128Gi", "mebibytes are Mi, as in 256Mi"),
}


def check(config: ClusterSettings) -> Iterator[Problem]:
    for group, program in _PROGRAMS.items():
        if config.declares(workload := group.removesuffix(".backend")):
            resources: Resources = config.setting(f"{group}.resources").value
            for problem in (*_requests(resources, program), *_limits(resources, program)):
                related = ("networking", f"{workload}.enable", f"{workload}.external")
                yield problem._replace(setting=f"{group}.resources.{problem.setting}", related=related)


def _requests(resources: Resources, program: _Program) -> Iterator[Problem]:
    for name, bounds in _REQUESTS.items():
        request = getattr(resources.requests, name) or "0"
        if amount_of(request) > amount_of(bounds.implausible):
            yield error(
                f"requests.{name}",
                f"is {request}, more than a node can set aside, so {program.title} would never be scheduled. Request "
                f"{bounds.implausible} at most, and check the unit: {bounds.hint}.",
            )
        elif amount_of(request) > amount_of(bounds.unusual):
            yield warning(
                f"requests.{name}",
                f"is {request}, so {program.title} starts only on a node that has so much free. Check the unit: "
                f"{bounds.hint}.",
            )


def _limits(resources: Resources, program: _Program) -> Iterator[Problem]:
    memory, cpu = resources.limits.memory, resources.limits.cpu
    fix = f"Use {program.usual_memory} or more."
    if memory and amount_of(memory) < amount_of(program.memory_to_start):
        yield error("limits.memory", f"is {memory}, too little for {program.title}, which would be killed. {fix}")
    elif memory and amount_of(memory) < amount_of(program.usual_memory):
        yield warning(
            "limits.memory",
            f"is {memory}, less than {program.title} can use in a small cluster, so it may be killed. {fix}",
        )
    if cpu and amount_of(cpu) < amount_of(program.usual_cpu):
        yield warning(
            "limits.cpu",
            f"is {cpu}, so {program.title} may be too slow to pass its probes. Use {program.usual_cpu} or more, or no "
            "limit.",
        )
