"""Compares a cluster with a stack's state, using none of Eyewall's own code."""

import json

_RECORDS = ("deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation")


def _resources(stack):
    return json.loads(stack.pulumi("stack", "export", "--show-secrets"))["deployment"].get("resources", [])


def _revealed(value):
    if isinstance(value, dict):
        return json.loads(value["plaintext"]) if "plaintext" in value else {k: _revealed(v) for k, v in value.items()}
    return list(map(_revealed, value)) if isinstance(value, list) else value


def objects_in_state(stack):
    return [_revealed(each["inputs"]) for each in _resources(stack) if each["type"].startswith("kubernetes:")]


def provider_upserts(stack):
    (provider,) = (each for each in _resources(stack) if each["type"] == "pulumi:providers:kubernetes")
    return json.loads(str(provider["inputs"]["upsertExistingObjects"]).lower())


def differing_fields(api, stack):
    """By object, the top-level fields that would differ had it been created afresh from the stack's inputs."""
    found = {}
    for wanted in objects_in_state(stack):
        url = api.path_of(wanted)
        live = api.get(url)
        wanted["metadata"]["resourceVersion"] = live["metadata"]["resourceVersion"]
        if wanted["kind"] == "Deployment":
            wanted["spec"].setdefault("replicas", live["spec"]["replicas"])
        actual, fresh = _content(live), _content(api.request("PUT", f"{url}?dryRun=All", wanted))
        if fields := {
            key: (actual.get(key), fresh.get(key)) for key in actual | fresh if actual.get(key) != fresh.get(key)
        }:
            found[url] = fields
    return found


def _content(live):
    annotations = {key: value for key, value in live["metadata"].get("annotations", {}).items() if key not in _RECORDS}
    body = {key: value for key, value in live.items() if key not in ("metadata", "status")}
    return body | {"labels": live["metadata"].get("labels"), "annotations": annotations}
