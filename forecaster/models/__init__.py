"""Predictors and disease models as pure functions, with their fitted parameters as data."""
