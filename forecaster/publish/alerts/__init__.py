"""Who is told what, and in which words."""

from forecaster.publish.alerts.queue import draft_alerts, queue_alerts

__all__ = ["draft_alerts", "queue_alerts"]
