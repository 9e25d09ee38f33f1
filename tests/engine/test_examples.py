"""The API server accepts every object of every example."""

import contextlib

import pytest

from eyewall.cli.files import load_config
from eyewall.components.rendering import render
from sandbox import REPOSITORY
from sandbox.api import ApiError
from sandbox.control_plane import ControlPlane
from sandbox.crds import register_crd
from sandbox.gateway_crds import register_gateway_crds

EXAMPLES = sorted((REPOSITORY / "examples").glob("*.yaml"))
CUSTOM_GROUPS = ("cilium.io/", "monitoring.coreos.com/")


@pytest.fixture(scope="module")
def api_for(tmp_path_factory):
    """One API server for each Service range, since it checks a Service's address against that."""
    planes = {}
    with contextlib.ExitStack() as cleanup:

        def api_for(config):
            ranges = tuple(map(str, config.service_cidr))
            if ranges not in planes:
                plane = ControlPlane(tmp_path_factory.mktemp("plane"), service_cidrs=ranges, controllers=False)
                planes[ranges] = cleanup.enter_context(plane)
            return planes[ranges].api

        yield api_for


def dry_run(api, manifest):
    if manifest["apiVersion"].startswith(CUSTOM_GROUPS):
        # This judges only the metadata. The conformance tests hold Cilium's kinds against its real CRDs.
        kind = manifest["kind"]
        plural = f"{kind.lower()}s".replace("policys", "policies")
        register_crd(api, manifest["apiVersion"], kind, plural, namespaced="namespace" in manifest["metadata"])
    if manifest["apiVersion"].startswith("gateway.networking.k8s.io/"):
        # Likewise, since these stand-ins have no schema.
        register_gateway_crds(api, "1.18")
    # A namespace must really exist for the objects in it to be judged.
    return api.apply(manifest, dry_run=manifest["kind"] != "Namespace")


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.stem)
def test_passes_a_strict_dry_run(api_for, example):
    config = load_config(example)

    accepted = [dry_run(api_for(config), manifest) for manifest in render(config)]

    assert "DaemonSet" in {each["kind"] for each in accepted}


def test_the_dry_run_refuses_an_unknown_field_and_a_bad_value(api_for):
    config = load_config(REPOSITORY / "examples" / "minimal.yaml")
    daemon_set = next(manifest for manifest in render(config) if manifest["kind"] == "DaemonSet")

    for mistake in ({"minReadySecond": 1}, {"minReadySeconds": -1}):
        with pytest.raises(ApiError, match="minReadySecond"):
            dry_run(api_for(config), daemon_set | {"spec": daemon_set["spec"] | mistake})


def test_hubble_uis_and_relays_pods_meet_the_restricted_level(api_for):
    config = load_config(REPOSITORY / "examples" / "hubble.yaml")
    api, rendered = api_for(config), render(config)
    templates = {
        each["metadata"]["name"]: each["spec"]["template"]
        for each in rendered
        if each["kind"] in ("Deployment", "DaemonSet")
    }
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    api.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "restricted", "labels": labels}})

    def admit(name):
        metadata, spec = {"name": name, "namespace": "restricted"}, templates[name]["spec"]
        api.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec | {"serviceAccountName": name}}
        api.apply(pod, dry_run=True)

    admit("hubble-ui")
    admit("hubble-relay")
    with pytest.raises(ApiError, match="violates PodSecurity"):
        admit("cilium-envoy")
