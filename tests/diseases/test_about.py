from forecaster.diseases.about import Measure
from forecaster.models.levels import CutPoints


def test_a_cut_point_keeps_the_decimals_that_it_was_given():
    ranges = Measure("index", "Index {}", 7).level_ranges(CutPoints(moderate=0.05, high=2))
    assert ranges == ["2.0 or more", "0.05 to 2.0", "under 0.05"]
