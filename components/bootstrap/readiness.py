"""Waits for a control plane that is still booting."""

import time

import pulumi

from eyewall.cluster import client, errors
from eyewall.config import names

_PAUSE_SECONDS = 2


def await_apiserver(kubeconfig: str, timeout_seconds: float) -> None:
    deadline = time.monotonic() + timeout_seconds
    with client.connect(kubeconfig, None, timeout=10) as api:
        while True:
            try:
                # The API server creates this Service and its own roles only as it starts to serve.
                api.get(client.path_of("v1", "Service", "default", "kubernetes"))
                api.get(client.path_of(names.RBAC_API_VERSION, "ClusterRole", None, "system:node-bootstrapper"))
                return
            except errors.ClusterError as error:
                if time.monotonic() > deadline:
                    raise pulumi.RunError(
                        f"The API server at {api.server} was not ready after {timeout_seconds:g} seconds: {error}\n"
                        "The keys are saved. Check etcd and the kubelet on a controller, then run `pulumi up` again."
                    ) from None
            time.sleep(_PAUSE_SECONDS)
