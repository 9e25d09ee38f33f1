"""Reads the custom resources of Flux, Argo CD and k3s, in whichever version the cluster serves."""

from eyewall.changes.adoption.holders import KINDS, Resources
from eyewall.changes.facts import Json
from eyewall.cluster import errors
from eyewall.cluster.client import Client


def read_resources(client: Client) -> Resources:
    by_kind: dict[str, list[Json]] = {}
    forbidden = []
    for kind, (_, group, plural, _) in KINDS.items():
        for version in (each["groupVersion"] for each in (client.find(f"/apis/{group}") or {}).get("versions", ())):
            try:
                found = list(client.items(f"/apis/{version}/{plural}"))
                by_kind[kind] = [each | {"apiVersion": version, "kind": kind} for each in found]
            except errors.NotFoundError:
                # Another project shares the group, as Argo Workflows does.
                continue
            except errors.ForbiddenError:
                forbidden.append(kind)
            break
    return Resources(by_kind, forbidden)
