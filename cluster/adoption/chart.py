"""Reads what a takeover of Cilium's chart involves, beyond the objects that Eyewall declares."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from eyewall.changes.adoption import chart_checks, history, hubble, ip_masq, leftovers, marks, portmap
from eyewall.changes.adoption.history import History
from eyewall.changes.adoption.install import Install
from eyewall.changes.adoption.leftovers import Leftover
from eyewall.changes.facts import Json, ObjectRef
from eyewall.cluster.adoption import chart_objects, releases
from eyewall.cluster.client import Client
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, warning


class Chart(NamedTuple):
    agents: Json
    history: History | None
    """Of the release to take from Helm, or that an earlier run took."""
    leftovers: Sequence[Leftover]
    problems: Sequence[Problem]
    staying_with_helm: Collection[tuple[str, str]] = ()
    """The kinds and names in a release that has dropped Cilium."""

    def frees(self, live: Json) -> bool:
        """Whether Helm's marks on the object mean nothing once the takeover is done."""
        taken = (self.history.release.namespace, self.history.release.name) if self.history else None
        is_of_it = marks.release_on(live) in (None, taken, marks.release_on(self.agents))
        return is_of_it and (live["kind"], live["metadata"]["name"]) not in self.staying_with_helm


def read_chart(
    client: Client, install: Install, agents: Json, config: ClusterSettings, declared: Collection[ObjectRef]
) -> Chart:
    found = releases.history_of(client, agents)
    problems = [*(history.check(found, declared) if found else ()), *chart_checks.moved_folders(install, config)]
    problems += (*ip_masq.check(install, config), *portmap.check(install, config))
    problems += hubble.check(install, config) if install.is_from_the_chart else ()
    if not found and (named := marks.release_on(agents)):
        message = (
            f"The objects name the Helm release {'/'.join(named)}, which has no record in this cluster. If Helm keeps "
            "its records in a database, delete that one yourself, or `helm uninstall` would still delete the network."
        )
        problems.append(warning("", message))
    staying: set[tuple[str, str]] = set()
    if found and not found.has_the_agents:
        staying = {(each["kind"], each["metadata"]["name"]) for each in found.objects}
        found = None
    left = chart_objects.left_over(client, found, agents, declared) if install.is_from_the_chart else []
    left = [each for each in left if (each.ref.kind, each.ref.name) not in staying]
    return Chart(agents, found, left, [*problems, *leftovers.check(left)], staying)
