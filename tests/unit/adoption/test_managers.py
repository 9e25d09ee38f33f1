from eyewall.changes.adoption.existing import Existing
from eyewall.changes.adoption.managers import former_managers, managed_fields_after_takeover


def entry(manager, fields, **rest):
    return {"manager": manager, "operation": "Update", "fieldsV1": fields, **rest}


def deployment(*entries, **spec):
    wanted = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "coredns"}, "spec": spec}
    return Existing(wanted, {"metadata": {"managedFields": list(entries)}})


def test_every_writer_but_the_control_plane_is_folded_into_one_entry():
    status = entry("cilium-operator", {"f:status": {}}, subresource="status")
    controller = entry("kube-controller-manager", {"f:metadata": {}})
    existing = deployment(
        entry("HashiCorp", {"f:spec": {"f:paused": {}, "f:template": {}}}),
        status,
        entry("kubectl-edit", {"f:spec": {"f:template": {"f:spec": {}}}}),
        entry("kubectl", {"f:spec": {"f:replicas": {}}}, subresource="scale"),
        controller,
        replicas=2,
    )
    ours, *kept = managed_fields_after_takeover(existing)
    assert (ours["manager"], ours["operation"]) == ("eyewall", "Apply")
    assert ours["fieldsV1"] == {"f:spec": {"f:paused": {}, "f:replicas": {}, "f:template": {".": {}, "f:spec": {}}}}
    assert kept == [status, controller]
    assert former_managers(existing) == ["HashiCorp", "kubectl", "kubectl-edit"]


def test_a_second_takeover_changes_nothing():
    once = managed_fields_after_takeover(deployment(entry("HashiCorp", {"f:spec": {"f:paused": {}}}), replicas=2))
    assert managed_fields_after_takeover(deployment(*once, replicas=2)) == once
    assert former_managers(deployment(*once, replicas=2)) == []


def test_an_autoscaler_keeps_the_replicas():
    scale = entry("cluster-proportional-autoscaler", {"f:spec": {"f:replicas": {}}}, subresource="scale")
    existing = deployment(entry("HashiCorp", {"f:spec": {"f:paused": {}, "f:replicas": {}}}), scale)
    ours, kept = managed_fields_after_takeover(existing)
    assert ours["fieldsV1"] == {"f:spec": {"f:paused": {}}}
    assert kept == scale
