"""Converts what runs in a cluster. The live objects decide, and Helm's values only explain."""

from eyewall.cli.convert.cluster import (
    addons,
    agent_keys,
    chaining,
    cilium,
    endpoint,
    envoy,
    flannel,
    hubble,
    platform,
    prometheus,
    ranges,
    record,
    release,
    routes,
    workloads,
)
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.values import Ledger
from eyewall.cluster.installation import Installation
from eyewall.config import versions


def convert(found: Installation, ledger: Ledger, draft: Draft) -> None:
    conversion = Conversion(found, ledger, draft)
    platform.convert(conversion)
    live_cilium = cilium.convert(conversion)
    if live_cilium is None:
        draft.set("cilium.version", str(versions.DEFAULT_CILIUM))
        flannel.convert(conversion)
    else:
        chaining.convert(conversion, live_cilium)
        hubble.convert(conversion)
        envoy.convert(conversion, live_cilium)
    addons.leave_external(conversion)
    ranges.convert(conversion, live_cilium)
    endpoint.convert(conversion)
    addons.take_over(conversion)
    record.restore(conversion)
    prometheus.convert(conversion)
    workloads.convert(conversion)
    if live_cilium:
        routes.convert(conversion, live_cilium)
        agent_keys.make_equal(conversion, live_cilium)
        release.explain(conversion)
    conversion.drop_defaults()
    record.compare(conversion)
    if found.unread:
        draft.notes.append(f"These credentials may not read {', '.join(dict.fromkeys(found.unread))}.")
