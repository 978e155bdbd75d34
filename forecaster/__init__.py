"""Nightly crop disease risk from hourly station weather."""
