"""What a set of manifests lets each account do, whichever role grants it."""

import itertools
from typing import NamedTuple

EVERY = "*"


class Right(NamedTuple):
    holder: str
    verb: str
    group: str
    resource: str
    namespace: str
    name: str

    @property
    def target(self):
        resource = f"{self.resource}.{self.group}" if self.group else self.resource
        named = "" if self.name == EVERY else f" named {self.name}"
        return resource + named + ("" if self.namespace == EVERY else f" in {self.namespace}")

    def covers(self, other):
        return all(mine in (EVERY, theirs) for mine, theirs in zip(self, other, strict=True))


def rights_in(manifests):
    roles = {(each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"]): each for each in manifests}
    rights = set()
    for binding in (each for each in manifests if each["kind"].endswith("RoleBinding")):
        namespace, reference = binding["metadata"].get("namespace"), binding["roleRef"]
        role = roles[reference["kind"], namespace if reference["kind"] == "Role" else None, reference["name"]]
        for subject, rule in itertools.product(binding["subjects"], role.get("rules") or []):
            granted = itertools.product(
                rule["verbs"],
                rule.get("apiGroups", [""]),
                rule.get("resources") or rule["nonResourceURLs"],
                [namespace or EVERY],
                rule.get("resourceNames") or [EVERY],
            )
            rights.update(Right(subject["name"], *each) for each in granted)
    return rights
