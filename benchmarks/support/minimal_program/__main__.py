"""The least that a Python program can do to register the objects of a JSON file."""

import importlib
import json
import re
from pathlib import Path

import pulumi
import pulumi_kubernetes

provider = pulumi_kubernetes.Provider("cluster", kubeconfig=pulumi.Config("kubernetes").require("kubeconfig"))
opts = pulumi.ResourceOptions(provider=provider)

for manifest in json.loads(Path(pulumi.Config().require("objects")).read_text()):
    group, _, version = manifest["apiVersion"].rpartition("/")
    if group == "cilium.io":
        resource_class = importlib.import_module("pulumi_kubernetes.apiextensions").CustomResource
    else:
        module = importlib.import_module(f"pulumi_kubernetes.{group.partition('.')[0] or 'core'}.{version}")
        resource_class = getattr(module, manifest["kind"])
    arguments = {re.sub("([A-Z])", r"_\1", key).lower(): value for key, value in manifest.items()}
    resource_class(manifest["metadata"]["name"].replace(":", "-"), opts=opts, **arguments)
