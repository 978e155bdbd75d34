"""Fitting, validation and their reports. The nightly run never imports this."""
