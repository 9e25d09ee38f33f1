"""What is added to a workload's pods must not change a selector, get past the guard or keep the pods from starting."""

from collections.abc import Iterator, Sequence

from eyewall.config.checks.pods import marks, programs, scheduling, volumes
from eyewall.config.model import ClusterSettings
from eyewall.config.pods import own
from eyewall.config.problems import Problem


def check(config: ClusterSettings) -> Iterator[Problem]:
    yield from marks.check_common_labels(config)
    running = [pods for pods in own.every_workload(config) if pods.runs]
    for pods in running:
        others = [each for each in running if each is not pods]
        for problem in of_workload(config, pods, others):
            related = (*problem.related, "networking", f"{pods.setting}.enable", f"{pods.setting}.external")
            yield problem._replace(setting=f"{pods.setting}.{problem.setting}", related=related)


def of_workload(config: ClusterSettings, pods: own.Pods, others: Sequence[own.Pods]) -> Iterator[Problem]:
    """Each problem names a key of the workload's own."""
    yield from marks.check(pods)
    yield from scheduling.check(config, pods, others)
    yield from programs.check(config, pods)
    yield from volumes.check(config, pods)
