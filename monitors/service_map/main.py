"""The service-map monitor's program."""

import os
import time

from prometheus_client import CollectorRegistry, ProcessCollector

from eyewall.monitors.runtime.events import Events
from eyewall.monitors.runtime.kube import Client
from eyewall.monitors.runtime.process import every, log, run
from eyewall.monitors.runtime.serving import Pulse, serve
from eyewall.monitors.service_map.alarms import Alarms
from eyewall.monitors.service_map.failures import Failure, PassingFailures
from eyewall.monitors.service_map.metrics import Metrics
from eyewall.monitors.service_map.publisher import publish
from eyewall.monitors.service_map.report import build_report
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
        self._passing_failures = PassingFailures()

    def run_once(self) -> None:
        started = time.monotonic()
        # The Service in front of the API server is among the things that may drift.
        self._client.learn_addresses()
        sweep = self._sweeper.sweep()
        seconds = time.monotonic() - started
        self._alarms.update(sweep)
        self.metrics.update(self._alarms, seconds)
        self._events.flush()
        unwritten = publish(self._client, self._settings, build_report(self._alarms, self._settings, seconds))
        # An outage has its alarm already.
        if not unwritten or sweep.looks is not None:
            unwritten = self._update_report_alarm(unwritten, seconds)
        self._passing_failures.update([*sweep.passing_failures, *unwritten])
        self.pulse.beat()

    def _update_report_alarm(self, unwritten: list[Failure], seconds: float) -> list[Failure]:
        """Returns the failures that the alarm does not tell of."""
        if unwritten or self._alarms.report_failure:
            self._alarms.update_report_failure(unwritten[0].error if unwritten else "")
            self.metrics.update(self._alarms, seconds)
            self._events.flush()
        return [failure for failure in unwritten if failure.key != unwritten[0].key]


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
