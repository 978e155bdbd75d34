"""Who is told what, and in which words."""

from forecaster.publish.alerts.queue import queue_alerts

__all__ = ["queue_alerts"]
