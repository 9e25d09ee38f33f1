"""Converts the values of Cilium's Helm chart."""

from eyewall.cli.convert import kinds
from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.helm import pools, rke2, wrappers
from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.helm.settings import convert_chart
from eyewall.cli.convert.helm.wrappers.layers import Found
from eyewall.cli.convert.helm.wrappers.merging import Merger
from eyewall.cli.convert.values import Ledger, Values, as_text
from eyewall.cli.convert.yaml_files import Document, read_file
from eyewall.cli.documents import refusal

_LOCAL_PROXY_PORTS = {"7445": "talos", "6444": "k3s"}


def convert(files: list[str], ledger: Ledger, draft: Draft) -> None:
    found = _read(files, ledger)
    values, version = Merger(found, ledger, draft.notes).merged(), found.version
    if found.is_rke2:
        values, version = rke2.as_upstream(values, version, ledger, draft), rke2.cilium_version(version)
    draft.set("naming", "upstream", comment="the chart's names, so that it can be taken over in place")
    _choose_distribution(values, draft)
    convert_chart(Chart(values, draft, version))
    for pool in found.pools:
        pools.convert_object(pool, draft)
    if draft.get("cilium.kubeProxyReplacement") == "full":
        draft.set("kubeProxy.enable", False, comment="if kube-proxy still runs, write `external: true` instead")


def _read(files: list[str], ledger: Ledger) -> Found:
    found, documents = Found(), list[Document]()
    for file in files:
        for document in read_file(file, "helm"):
            wrappers.read(file, document, ledger, found)
            documents.append(document)
    if found.sources:
        return found
    if kind := kinds.of_unused(documents):
        raise kinds.refusal_of(", ".join(files), "helm", kind)
    raise refusal(
        ", ".join(files),
        "found no values of Cilium's chart. Give a values file, or the release as Flux, Argo CD, k3s, RKE2, "
        "Kustomize or helmfile describes it.",
    )


def _choose_distribution(values: Values, draft: Draft) -> None:
    """The values never name the distribution, but Talos and k3s each leave a mark."""
    port = as_text(values.get("k8sServicePort").data)
    capabilities = values.get("securityContext.capabilities.ciliumAgent").words()
    host = as_text(values.get("k8sServiceHost").data).lower().removesuffix(".")
    if host in ("localhost", "127.0.0.1", "::1") and port in _LOCAL_PROXY_PORTS:
        draft.set("distribution", _LOCAL_PROXY_PORTS[port], comment=f"inferred from the local API port {port}")
    elif capabilities and "SYS_MODULE" not in " ".join(capabilities):
        draft.set("distribution", "talos", comment="inferred from the agent's capabilities")
    else:
        draft.set("distribution", "kubeadm", comment="assumed: the cluster runs its own DNS, as the Service kube-dns")
