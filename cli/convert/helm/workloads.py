"""Turns the chart's images, privileges, resources and placement into settings."""

from eyewall.cli.convert.helm import pods
from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.values import Outcome, as_text
from eyewall.config import base, versions

_WORKLOADS: dict[str, tuple[str, versions.ImageName]] = {
    "": ("cilium.agent", "cilium_agent"),
    "operator.": ("cilium.operator", "cilium_operator"),
    "hubble.relay.": ("cilium.hubble.relay", "hubble_relay"),
    "envoy.": ("cilium.envoy", "cilium_envoy"),
}
_UI = "cilium.hubble.ui"
_UI_CONTAINERS: dict[str, tuple[str, versions.ImageName]] = {
    "hubble.ui.frontend.": (_UI, "hubble_ui"),
    "hubble.ui.backend.": (f"{_UI}.backend", "hubble_ui_backend"),
}
_EVERY_TAINT = [{"operator": "Exists"}]


def convert(chart: Chart) -> None:
    for prefix, (setting, image) in _WORKLOADS.items():
        if prefix == "envoy." and chart.draft.get("cilium.envoy.daemonSet") is False:
            continue
        _resources(chart, prefix, setting)
        _placement(chart, prefix, setting)
        _image(chart, f"{prefix}image", image)
    if chart.draft.get(f"{_UI}.enable"):
        _placement(chart, "hubble.ui.", _UI)
        for prefix, (setting, image) in _UI_CONTAINERS.items():
            _resources(chart, prefix, setting)
            _image(chart, f"{prefix}image", image)
    _privileges(chart)
    pods.convert(chart)
    chart.write("cilium.operatorReplicas", chart.get("operator.replicas", 2).data, "operator.replicas")
    pace = "updateStrategy.rollingUpdate.maxUnavailable"
    chart.write("rollout.maxUnavailable", chart.get(pace, 2).data, pace)
    secrets = chart.get("imagePullSecrets")
    if isinstance(secrets.data, list) and secrets.data:
        pulled = [item.get("name") if isinstance(item, dict) else item for item in secrets.data]
        chart.write("imagePullSecrets", pulled, "imagePullSecrets")


def _resources(chart: Chart, prefix: str, setting: str) -> None:
    for kind in ("requests", "limits"):
        for name in ("cpu", "memory"):
            chart.carry(f"{setting}.resources.{kind}.{name}", f"{prefix}resources.{kind}.{name}")


def _placement(chart: Chart, prefix: str, setting: str) -> None:
    for keys, value in chart.values.under(f"{prefix}nodeSelector").items():
        if (keys, value.data) == (("kubernetes.io/os",), "linux"):
            value.settle(Outcome.BUILT_IN, "Eyewall does the same")
        else:
            chart.draft.set((*setting.split("."), "nodeSelector", ".".join(keys)), value.data, value)
    operator_goes_anywhere = prefix == "operator." and chart.version < (1, 18)
    tolerations = chart.get(f"{prefix}tolerations", _EVERY_TAINT if operator_goes_anywhere else None)
    if not prefix and tolerations.data == _EVERY_TAINT:
        tolerations.settle(Outcome.BUILT_IN, "agents tolerate every taint")
    elif prefix == "envoy." and tolerations.data in (_EVERY_TAINT, chart.get("tolerations").data):
        tolerations.settle(Outcome.BUILT_IN, "Envoy runs wherever an agent does")
    elif tolerations.data:
        chart.write(f"{setting}.tolerations", tolerations.data, f"{prefix}tolerations")


def _image(chart: Chart, section: str, name: versions.ImageName) -> None:
    """Write an image only where it is not the one that `cilium.version` picks."""
    is_operator = name == "cilium_operator"
    usual = versions.default_image(name, chart.version, versions.DEFAULT_KUBERNETES)
    override, repository, tag, suffix, use_digest, digest = (
        chart.get(f"{section}.{part}")
        for part in (
            "override",
            "repository",
            "tag",
            "suffix",
            "useDigest",
            "genericDigest" if is_operator else "digest",
        )
    )
    parts = [value for value in (override, repository, tag, suffix, use_digest, digest) if value.file]
    path = as_text(repository.data) + ("-generic" if is_operator else "") if repository.file else usual.split(":")[0]
    tagged = versions.leading_version(as_text(tag.data))
    # A tag of another minor release is not carried over, since `cilium.version` now picks the image.
    stale = "{cilium}" in versions.IMAGES[name] and tagged is not None and tagged.series != chart.version.series
    image = (
        f"{path}{as_text(suffix.data or '')}:{as_text(tag.data) if tag.file and not stale else usual.partition(':')[2]}"
    )
    if digest.file and use_digest.flag(True) and not stale:
        image += f"@{as_text(digest.data)}"
    if stale:
        for value in (tag, digest):
            value.settle(Outcome.OVERRIDDEN, f"cilium.version is {chart.version}")
    image = as_text(override.data) if override.file else image
    if image != usual:
        chart.draft.set(f"images.{base.camel(name)}", image, *parts)
    for value in parts:
        value.settle(Outcome.BUILT_IN, "it gives the image that cilium.version picks")


def _privileges(chart: Chart) -> None:
    """The presets differ from the chart here, so Talos gets each value written out."""
    on_talos = chart.draft.get("distribution") == "talos"
    on_typhoon = chart.draft.get("distribution") == "typhoon"
    if chart.get("securityContext.privileged").file or on_typhoon:
        chart.write("cilium.privileged", chart.flag("securityContext.privileged"), "securityContext.privileged")
    if chart.get("cgroup.autoMount.enabled").file or on_talos:
        chart.write("cilium.mountCgroup", chart.flag("cgroup.autoMount.enabled", True), "cgroup.autoMount.enabled")
    if chart.get("sysctlfix.enabled").file or on_talos:
        chart.write("cilium.sysctlFix", chart.flag("sysctlfix.enabled", True), "sysctlfix.enabled")
    if chart.get("cgroup.hostRoot").file or on_talos:
        chart.write("cilium.cgroupRoot", chart.get("cgroup.hostRoot").data, "cgroup.hostRoot")
    lists = [f"securityContext.capabilities.{name}" for name in ("ciliumAgent", "cleanCiliumState")]
    if agent := chart.get(lists[0]).words():
        for path in lists:
            chart.get(path).settle(Outcome.BUILT_IN, "Eyewall has its own list, and follows only SYS_MODULE")
        chart.write("cilium.loadKernelModules", "SYS_MODULE" in " ".join(agent), *lists)
