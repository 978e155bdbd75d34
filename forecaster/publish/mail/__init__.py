"""Emptying the outbox, over SMTP or into .eml files."""

from forecaster.publish.mail.delivery import Delivery, deliver

__all__ = ["Delivery", "deliver"]
