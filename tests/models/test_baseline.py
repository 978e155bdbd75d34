import numpy as np
import pytest

from forecaster.models.baseline import baseline_probability


def test_the_baseline_gives_the_crop_risk_tools_values_at_70_percent():
    probability = baseline_probability(np.full(4, 70.0), np.arange(4))
    assert probability == pytest.approx([0.489730, 0.295453, 0.179115, 0.131297], abs=1e-6)


def test_missing_humidity_gives_no_probability():
    assert np.isnan(baseline_probability(np.array([np.nan]), np.array([0]))).all()
