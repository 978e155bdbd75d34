"""Fitting infection models to experiments."""
