"""A user's program with transformations, each switched on by a stack key. The first release runs it too."""

from tests.engine.changes import AGENTS, COREDNS, KUBE_PROXY, OPERATOR

_MAIN = """
import pulumi
from eyewall.components import ClusterNetwork
from eyewall.config import ClusterConfig

stack = pulumi.Config()


def label_pods(args):
    if args.type_.startswith("kubernetes:apps/v1:") and stack.get("podLabel"):
        args.props["spec"].template.metadata.labels["team"] = stack.get("podLabel")


def narrow_selector(args):
    if args.type_ == "kubernetes:apps/v1:DaemonSet":
        args.props["spec"].selector.match_labels["team"] = stack.get("podLabel")


def narrow_selector_in_the_engine(args):
    if args.type_ == "kubernetes:apps/v1:DaemonSet":
        args.props["spec"]["selector"]["matchLabels"]["team"] = stack.get("podLabel")
        return pulumi.ResourceTransformResult(args.props, args.opts)


def swap_image(args):
    if args.name == "network-kube-proxy" and args.type_ == "kubernetes:apps/v1:DaemonSet":
        args.props["spec"].template.spec.containers[0].image = stack.get("image")
        # A mapping in the place of `Args`, with Python's names.
        node = {"name": "NODE", "value_from": {"field_ref": {"field_path": "spec.nodeName"}}}
        args.props["spec"].template.spec.containers[0].env.append(node)


def swap_image_in_the_engine(args):
    if args.name == "network-kube-proxy" and args.type_ == "kubernetes:apps/v1:DaemonSet":
        args.props["spec"]["template"]["spec"]["containers"][0]["image"] = stack.get("image")
        return pulumi.ResourceTransformResult(args.props, args.opts)


if stack.get("imageBy") == "transformation":
    pulumi.runtime.register_stack_transformation(swap_image)
if stack.get("narrow") == "transformation":
    pulumi.runtime.register_stack_transformation(narrow_selector)
transforms = [narrow_selector_in_the_engine] if stack.get("narrow") == "transform" else None
transforms = [swap_image_in_the_engine] if stack.get("imageBy") == "transform" else transforms
opts = pulumi.ResourceOptions(transformations=[label_pods], transforms=transforms)
network = ClusterNetwork("network", ClusterConfig(**stack.require_object("settings")), opts=opts)
if stack.get("dependent"):
    import pulumi_kubernetes

    after = pulumi.ResourceOptions(provider=network.provider, depends_on=[network.cilium])
    pulumi_kubernetes.core.v1.ConfigMap("my-app", metadata={"namespace": "default"}, opts=after)
"""


def program(folder):
    (folder / "program").mkdir()
    (folder / "program" / "Pulumi.yaml").write_text("name: eyewall\nruntime: python\n")
    (folder / "program" / "__main__.py").write_text(_MAIN)
    return folder / "program"


def identities(api):
    workloads = {url: api.get(url) for url in (AGENTS, OPERATOR, KUBE_PROXY, COREDNS)}
    return {url: (live["metadata"]["uid"], live["spec"]["selector"]) for url, live in workloads.items()}
