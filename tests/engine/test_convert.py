"""`eyewall convert --from cluster` on what the real Helm and kubeadm installed."""

import re

import pytest

from eyewall.cli.main import main
from sandbox.api import path
from sandbox.control_plane import CONTEXT, ControlPlane
from sandbox.helm import Helm
from tests.installs import helm, kubeadm, typhoon

PASSWORD = "hunter2hunter2"


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("plane"), controllers=False, audit=True) as plane:
        yield plane


def test_a_release_on_kubeadm_is_only_read_and_gives_a_file_that_adopt_takes(plane, api, tmp_path, capsys):
    kubeadm.install(plane, pod_cidr=typhoon.POD_CIDR)
    helm.install(Helm(tmp_path / "helm", plane.kubeconfig), plane, extraConfig={"mtu": "1400"}, password=PASSWORD)
    api.patch(path("configmaps", "cilium-config"), {"data": {"bpf-lb-map-max": "131072"}})
    # It may do anything, so no write could fail unseen.
    for each in typhoon.account("converter", "cluster-admin"):
        api.apply(each)
    kubeconfig = plane.token_kubeconfig(tmp_path / "kubeconfig", "kube-system", "converter")

    status = main(["convert", "--from=cluster", f"--kubeconfig={kubeconfig}", f"--context={CONTEXT}"])
    text, report = capsys.readouterr()

    assert status == 0, report
    assert {event["verb"] for event in plane.audit_events()} == {"get", "list"}
    assert "SET THIS" not in text
    for line in ("naming: upstream", "distribution: kubeadm", "serviceCidr: 10.3.0.0/16", "mtu: 1400"):
        assert line in text
    assert 'bpf-lb-map-max: "131072"' in text
    assert "external: true" not in text
    assert "was edited after revision 1 of the release cilium" in report
    keys = api.get(path("secrets", "cilium-ca"))["data"].values()
    assert not [secret for secret in (PASSWORD, "BEGIN", *keys) if secret in text + report]

    (tmp_path / "Pulumi.prod.yaml").write_text(text)
    status = main(["adopt", "--dry-run", str(tmp_path / "Pulumi.prod.yaml")])
    shown = "".join(capsys.readouterr())
    assert status == 0, shown
    effective = shown.partition("Effective settings")[2].partition("\n\n")[0]
    assert re.findall(r"~ (\S+):", effective) == re.findall(r"changes: (\S+):", report) == ["prometheus-serve-addr"]
