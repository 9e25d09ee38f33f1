"""The service-map monitor's program."""

import os
import time

from prometheus_client import CollectorRegistry, ProcessCollector

from eyewall.monitors.runtime.events import Events
from eyewall.monitors.runtime.kube import Client
from eyewall.monitors.runtime.process import every, log, run
from eyewall.monitors.runtime.serving import Pulse, serve
from eyewall.monitors.service_map.alarms import Alarms
from eyewall.monitors.service_map.metrics import Metrics
from eyewall.monitors.service_map.report import Publisher, build_report
from eyewall.monitors.service_map.settings import Settings
from eyewall.monitors.service_map.sweep import Sweeper

# Covers the API calls between two signs of life, each of which may run into its deadline.
_STALL_SECONDS = 300


class Monitor:
    def __init__(self, client: Client, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self.pulse = Pulse(settings.interval_seconds + settings.timeout_seconds + _STALL_SECONDS)
        self.metrics = Metrics(settings)
        self._sweeper = Sweeper(client, settings, self.pulse.beat)
        self._events = Events(client, "service-map-monitor", settings.pod_name)
        self._alarms = Alarms(settings, self._events)
        self._publisher = Publisher(client, settings)

    def run_once(self) -> None:
        started = time.monotonic()
        # The Service in front of the API server is among the things that may drift.
        self._client.learn_addresses()
        sweep = self._sweeper.sweep()
        seconds = time.monotonic() - started
        self._alarms.update(sweep)
        self.metrics.update(self._alarms, seconds)
        self._events.flush()
        self._publisher.publish(build_report(self._alarms, self._settings, seconds))
        self.pulse.beat()


def _work() -> None:
    settings = Settings.from_environment(os.environ)
    monitor = Monitor(Client.in_cluster(), settings)
    registry = CollectorRegistry()
    registry.register(monitor.metrics)
    ProcessCollector(registry=registry)
    serve(settings.port, registry, monitor.pulse.alive)
    log(
        "starting cilium service-map monitor",
        interval=f"{settings.interval_seconds:g}s",
        source=settings.source,
        kernel="checked" if settings.check_kernel else "not-checked",
        services="all" if settings.all_services else ",".join(settings.services),
    )
    for _ in every(settings.interval_seconds):
        monitor.run_once()


def main() -> None:
    run(_work)
