"""The nightly run on simulated weather."""
