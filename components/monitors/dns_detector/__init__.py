"""The DNS detector's objects."""

from eyewall.components.monitors.dns_detector.component import DnsDetector

__all__ = ["DnsDetector"]
