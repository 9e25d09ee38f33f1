"""The Secrets, ConfigMaps and claims that a workload's variables and volumes name."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eyewall.config.pods.volumes import ConfigMapProjection, Volume
from eyewall.config.workload import Workload


class Reference(NamedTuple):
    setting: str
    kind: str
    name: str
    is_optional: bool | None = None
    keys: Sequence[str] = ()


def references(settings: Workload) -> Iterator[Reference]:
    for source in (each.value_from for each in settings.extra_env if each.value_from):
        for kind, key in (("ConfigMap", source.config_map_key_ref), ("Secret", source.secret_key_ref)):
            if key:
                yield Reference("extraEnv", kind, key.name, key.optional, [key.key])
    for volume in settings.extra_volumes:
        yield from _of_volume(volume)


def _of_volume(volume: Volume) -> Iterator[Reference]:
    if claim := volume.persistent_volume_claim:
        yield Reference("extraVolumes", "PersistentVolumeClaim", claim.claim_name)
    if secret := volume.secret:
        yield Reference("extraVolumes", "Secret", secret.secret_name, secret.optional)
    sources: list[tuple[str, ConfigMapProjection | None]] = [("ConfigMap", volume.config_map)]
    for each in volume.projected.sources if volume.projected else ():
        sources += [("ConfigMap", each.config_map), ("Secret", each.secret)]
    for kind, source in sources:
        if source:
            yield Reference("extraVolumes", kind, source.name, source.optional, [item.key for item in source.items])
