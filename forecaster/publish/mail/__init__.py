"""Emptying the outbox, over SMTP or into .eml files."""

from forecaster.publish.mail.delivery import Delivery, deliver, deliver_directly

__all__ = ["Delivery", "deliver", "deliver_directly"]
