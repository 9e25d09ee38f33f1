"""Finds the Helm release that installed an object."""

from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.release import Release, release_in
from eyewall.changes.facts import Json
from eyewall.cluster.client import Client, path_of


def release_of(client: Client, live: Json) -> Release | None:
    """Its newest revision. None where Helm did not install the object, or has no record of it."""
    name, namespace = (
        dig(live, "metadata", "annotations", f"meta.helm.sh/release-{key}") for key in ("name", "namespace")
    )
    if not (name and namespace):
        return None
    records = client.items(path_of("v1", "Secret", namespace), labelSelector=f"owner=helm,name={name}")
    newest = max(records, key=lambda record: int(record["metadata"]["labels"]["version"]), default=None)
    return release_in(newest) if newest else None
