"""Volumes and their mounts."""

from typing import TYPE_CHECKING, Annotated, Literal, Self, Unpack

import pydantic
from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Shape
from eyewall.config.pods import rules

if TYPE_CHECKING:
    from eyewall.config import typed

Mode = Annotated[int, values.whole_number(0, 0o777, "a file mode in decimal, such as 420 for 0644,")]
RelativePath = Annotated[
    str,
    values.text(
        r"(?!\.\.?(/|$)|\.\.)[-A-Za-z0-9_.@+]+(/(?!\.\.?(/|$))[-A-Za-z0-9_.@+]+)*",
        "a relative path",
        "Use letters, digits and -_.@+ only, with no / in front and no . or .. step.",
    ),
]
HostPathType = Literal["DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"]
Propagation = Literal["None", "HostToContainer", "Bidirectional"]


class KeyToPath(Shape):
    key: rules.DataKey = Field(description="The object's key.")
    path: RelativePath = Field(description="Its file in the volume.")
    mode: Mode | None = Field(None, description="The file's mode.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.KeyToPathDict]) -> None: ...


class ConfigMapProjection(Shape):
    """Also for a Secret, which has the same fields."""

    name: values.DnsName = Field(description="The object's name, in kube-system.")
    items: tuple[KeyToPath, ...] = Field((), description="The keys to show. Unset: all.")
    optional: bool | None = Field(None, description="Start without it.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ConfigMapProjectionDict]) -> None: ...


class ConfigMapVolumeSource(ConfigMapProjection):
    default_mode: Mode | None = Field(None, description="The files' mode.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ConfigMapVolumeSourceDict]) -> None: ...


class SecretVolumeSource(Shape):
    secret_name: values.DnsName = Field(description="The Secret's name, in kube-system.")
    items: tuple[KeyToPath, ...] = Field((), description="The keys to show. Unset: all.")
    optional: bool | None = Field(None, description="Start without it.")
    default_mode: Mode | None = Field(None, description="The files' mode.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.SecretVolumeSourceDict]) -> None: ...


class ServiceAccountTokenProjection(Shape):
    path: RelativePath = Field(description="The token's file in the volume.")
    audience: rules.Text | None = Field(None, description="Whom the token is for.")
    expiration_seconds: Annotated[int, values.whole_number(600, 2**31 - 1)] | None = Field(
        None, description="How long it lasts."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ServiceAccountTokenProjectionDict]) -> None: ...


class VolumeProjection(Shape):
    config_map: ConfigMapProjection | None = Field(None, description="A ConfigMap's keys.")
    secret: ConfigMapProjection | None = Field(None, description="A Secret's keys.")
    service_account_token: ServiceAccountTokenProjection | None = Field(None, description="A token of the pod's.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.VolumeProjectionDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _api_server_accepts(self) -> Self:
        rules.exactly_one(self, *type(self).model_fields)
        return self


class ProjectedVolumeSource(Shape):
    sources: Annotated[tuple[VolumeProjection, ...], rules.NOT_EMPTY] = Field(description="What the volume shows.")
    default_mode: Mode | None = Field(None, description="The files' mode.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ProjectedVolumeSourceDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _api_server_accepts(self) -> Self:
        paths = []
        for source in self.sources:
            paths += [source.service_account_token.path] if source.service_account_token else []
            if keys := source.config_map or source.secret:
                paths += [item.path for item in keys.items]
        rules.no_repeats("the path", paths)
        return self


class EmptyDirVolumeSource(Shape):
    medium: Literal["Memory"] | None = Field(None, description="Unset: the node's disk.")
    size_limit: values.Quantity | None = Field(None, description="The most that it may hold.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.EmptyDirVolumeSourceDict]) -> None: ...


class HostPathVolumeSource(Shape):
    path: values.HostPath = Field(description="The path on the node.")
    type: HostPathType | None = Field(None, description="What must be there. Unset: nothing is checked.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HostPathVolumeSourceDict]) -> None: ...


class PersistentVolumeClaimVolumeSource(Shape):
    claim_name: values.DnsName = Field(description="The claim's name, in kube-system.")
    read_only: bool | None = Field(None, description="Attach it read-only.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.PersistentVolumeClaimVolumeSourceDict]) -> None: ...


class Volume(Shape):
    name: values.DnsLabel = Field(description="What mounts call it.")
    config_map: ConfigMapVolumeSource | None = Field(None, description="A ConfigMap's keys, as files.")
    secret: SecretVolumeSource | None = Field(None, description="A Secret's keys, as files.")
    projected: ProjectedVolumeSource | None = Field(None, description="Several such sources in one folder.")
    empty_dir: EmptyDirVolumeSource | None = Field(None, description="A folder that lasts as long as the pod.")
    host_path: HostPathVolumeSource | None = Field(None, description="A path of the node.")
    persistent_volume_claim: PersistentVolumeClaimVolumeSource | None = Field(None, description="A claim's storage.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.VolumeDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _api_server_accepts(self) -> Self:
        rules.exactly_one(self, *(name for name in type(self).model_fields if name != "name"))
        return self


class VolumeMount(Shape):
    name: values.DnsLabel = Field(description="One of `extraVolumes`.")
    mount_path: values.HostPath = Field(description="The path in the container.")
    sub_path: RelativePath | None = Field(None, description="Mount only this part of the volume.")
    read_only: bool | None = Field(None, description="Mount it read-only.")
    mount_propagation: Propagation | None = Field(None, description="Which way later mounts below it are passed on.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.VolumeMountDict]) -> None: ...


class HostPathMount(Shape):
    """A volume and its mount in one, as Cilium's chart has it."""

    name: values.DnsLabel = Field(description="The volume's name.")
    host_path: values.HostPath = Field(description="The path on the node.")
    host_path_type: HostPathType | None = Field(None, description="What must be there. Unset: nothing is checked.")
    mount_path: values.HostPath = Field(description="The path in the container.")
    read_only: bool | None = Field(None, description="Mount it read-only.")
    mount_propagation: Propagation | None = Field(None, description="Which way later mounts below it are passed on.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HostPathMountDict]) -> None: ...

    @property
    def volume(self) -> Volume:
        return Volume(name=self.name, host_path={"path": self.host_path, "type": self.host_path_type})

    @property
    def mount(self) -> VolumeMount:
        return VolumeMount(
            name=self.name,
            mount_path=self.mount_path,
            read_only=self.read_only,
            mount_propagation=self.mount_propagation,
        )
