"""Converts the values of Cilium's Helm chart."""

from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.helm import pools
from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.helm.settings import convert_chart
from eyewall.cli.convert.helm.wrappers import ReleaseReader
from eyewall.cli.convert.values import Ledger, Values, as_text
from eyewall.cli.convert.yaml_files import read_file
from eyewall.cli.documents import refusal

_LOCAL_PROXY_PORTS = {"7445": "talos", "6444": "k3s"}


def convert(files: list[str], ledger: Ledger, draft: Draft) -> None:
    reader = ReleaseReader(ledger)
    for file in files:
        for document in read_file(file):
            reader.read(file, document)
    release = reader.release
    if not release.found:
        raise refusal(
            ", ".join(files),
            "found no values of Cilium's chart. Give a values file, a Flux HelmRelease or an "
            "Argo CD Application for it.",
        )
    draft.set("naming", "upstream", comment="the chart's names, so that it can be taken over in place")
    _choose_distribution(release.values, draft)
    convert_chart(Chart(release.values, draft, release.version))
    for pool in release.pools:
        pools.convert_object(pool, draft)
    if draft.get("cilium.kubeProxyReplacement") == "full":
        draft.set("kubeProxy.enable", False, comment="if kube-proxy still runs, write `external: true` instead")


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
