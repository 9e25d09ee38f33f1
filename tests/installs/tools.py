"""The custom resources by which Flux, Argo CD and k3s hold an install, cut down to what says so."""


def _resource(api_version, kind, namespace, name, metadata, **body):
    metadata = {"name": name, "namespace": namespace, **metadata}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def helm_release(spec=None, **metadata):
    return _resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", "flux-system", "cilium", metadata, spec=spec or {})


def kustomization(*inventory):
    status = {"inventory": {"entries": [{"id": each} for each in inventory]}}
    return _resource("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", "network", {}, status=status)


def application(*resources, name="cilium", server="https://kubernetes.default.svc", **metadata):
    metadata["finalizers"] = ["resources-finalizer.argocd.argoproj.io"]
    body = {"spec": {"destination": {"server": server}}, "status": {"resources": list(resources)}}
    return _resource("argoproj.io/v1alpha1", "Application", "argocd", name, metadata, **body)


def helm_chart(**metadata):
    metadata["finalizers"] = ["wrangler.cattle.io/on-helm-chart-remove"]
    spec = {"chart": "cilium", "targetNamespace": "kube-system"}
    return _resource("helm.cattle.io/v1", "HelmChart", "kube-system", "cilium", metadata, spec=spec)


def addon(source):
    return _resource("k3s.cattle.io/v1", "Addon", "kube-system", "cilium", {}, spec={"source": source})
