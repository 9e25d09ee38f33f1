"""The official chart that EYEWALL_CHART names, and Eyewall's commands as a user types them."""

import os
import sys
from pathlib import Path

import yaml

from eyewall.config import versions
from sandbox.api import path
from sandbox.cilium import programs
from sandbox.helm import Helm
from sandbox.processes import clean_environment, run

RELEASE = "cilium"
CHART = Path(os.environ["EYEWALL_CHART"]).resolve()


def helm_on(plane):
    return Helm(plane.directory / "helm", plane.kubeconfig, network=plane.network)


def version_of(helm):
    """It raises for a minor that the sandbox cannot build."""
    version = versions.parse_version(yaml.safe_load(helm("show", "chart", CHART))["version"])
    programs.pinned(version.series)
    return version


def template(helm, plane, values):
    kubernetes = plane.api.get("/version")["gitVersion"]
    return helm.template(RELEASE, CHART, values, f"--kube-version={kubernetes}", *_served_kinds(plane))


def _served_kinds(plane):
    """The chart leaves out, or refuses, what needs a CRD that Helm was not told of."""
    for crd in plane.api.items(path("customresourcedefinitions")):
        for version in crd["spec"]["versions"]:
            group = f"{crd['spec']['group']}/{version['name']}"
            yield f"--api-versions={group},{group}/{crd['spec']['names']['kind']}"


def eyewall(plane, *words):
    """Return the command's standard output. It raises unless the command succeeds."""
    command = [Path(sys.executable).with_name("eyewall"), *words, f"--kubeconfig={plane.kubeconfig}"]
    return run(command, env=clean_environment(plane.directory), network=plane.network)
