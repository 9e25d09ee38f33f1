"""For test_effects.py: a new value for each setting of the scraping and the dashboard."""

from eyewall.config.scraping import GROUP, TARGETS

_RULES = [{"action": "labeldrop", "regex": "id"}]
_OF_EVERY_TARGET = {
    "enable": True,
    "namespace": "monitoring",
    "labels": {"team": "net"},
    "annotations": {"example.com/owner": "net"},
    "interval": "1m",
    "scrapeTimeout": "5s",
    "jobLabel": "k8s-app",
    "relabelings": _RULES,
    "metricRelabelings": _RULES,
}
_OF_THE_DASHBOARD = {"namespace": "monitoring", "label": "board", "labelValue": "yes", "annotations": {"folder": "net"}}

SAMPLES = {f"monitors.dashboard.{name}": (value, {}) for name, value in _OF_THE_DASHBOARD.items()}
for target in TARGETS:
    SAMPLES |= {f"{GROUP}.{target}.{name}": (value, {}) for name, value in _OF_EVERY_TARGET.items()}
SAMPLES[f"{GROUP}.relay.enable"] = (True, {"cilium.hubble.relay.metrics": True})
