"""The files that start a control plane, and the objects that let kubelets join it."""

from eyewall.changes import outline
from eyewall.components.part import Part
from eyewall.config import ClusterConfig


def part(config: ClusterConfig) -> Part:
    return Part(
        key="bootstrap",
        title="the objects that let nodes join",
        runner="ours" if config.bootstrap.enable else "off",
        builder=f"{__name__}.build",
        component="BootstrapObjects",
        provides=outline.NODE_ACCESS,
        # Nothing can come first: whatever waits for a pod needs a node.
        after=(),
    )
