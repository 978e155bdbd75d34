from datetime import UTC, date, datetime

import numpy as np
import pytest

from forecaster.diseases.kinds import shipped_diseases
from forecaster.errors import ServiceError
from forecaster.models.levels import CutPoints, Level
from forecaster.store.grid_codes import CellRisks
from forecaster.store.grid_risk import GridRun, Layers, open_grid_risk, writing_grid_risk
from forecaster.weather.wetness import WetnessRule

ABOUTS = {disease.about.key: disease.about for disease in shipped_diseases(WetnessRule())}
CUTS = CutPoints(0.14, 0.29)
LAYERS = Layers("fhb", "v", date(2027, 6, 1), 3, ({"resistance": "S"}, {"resistance": "MR"}))
RUN = GridRun(datetime(2027, 6, 2, 9, tzinfo=UTC), 10, "cells", (LAYERS,))


def risks(value, key="fhb", shortfall=0):
    value = np.asarray(value, float)
    return CellRisks.of(ABOUTS[key].measure, value, CUTS.levels(value), shortfall)


def save(folder, value):
    with writing_grid_risk(folder, RUN) as writer:
        writer.write("fhb", 0, risks(np.full((2, 3, 10), value)))


@pytest.mark.parametrize(("key", "top"), [("fhb", 1), ("nlb", 300)])
def test_every_value_of_four_decimals_comes_back_exactly(key, top):
    value = np.append(np.linspace(0, top, 10_001).round(4), np.nan)
    caveat = np.arange(len(value)) % 4
    kept = risks(value, key, caveat)
    np.testing.assert_array_equal(kept.value, value)
    np.testing.assert_array_equal(kept.level, CUTS.levels(value))
    np.testing.assert_array_equal(kept.shortfall, caveat * ~np.isnan(value))


@pytest.mark.parametrize("value", [-0.1, 40_000, np.inf])
def test_a_value_that_would_wrap_around_is_refused(value):
    with pytest.raises(ValueError, match="a grid keeps a probability"):
        risks([value])


def test_a_tile_is_read_by_cell_and_by_layer_and_the_rest_is_off_season(tmp_path):
    value = np.arange(24).reshape(2, 3, 4) / 100
    with writing_grid_risk(tmp_path, RUN) as writer:
        writer.write("fhb", 5, risks(value))
    stored = open_grid_risk(tmp_path)
    assert stored.run == RUN
    np.testing.assert_array_equal(stored.at(6)["fhb"].value, value[..., 1])
    np.testing.assert_array_equal(stored.read("fhb", 1, cells=[8, 5]).value, value[1][:, [3, 0]])
    assert stored.read("fhb", 1, 0).level.tolist() == [0] * 5 + [2, 2, 3, 3] + [Level.OFF_SEASON]


def test_a_reader_keeps_its_whole_run_while_the_next_is_written(tmp_path):
    assert open_grid_risk(tmp_path) is None
    save(tmp_path, 0.1)
    held = open_grid_risk(tmp_path)
    with writing_grid_risk(tmp_path, RUN) as writer:
        writer.write("fhb", 0, risks(np.full((2, 3, 10), 0.5)))
        assert (open_grid_risk(tmp_path).read("fhb").value == 0.1).all()
    assert (held.read("fhb").value == 0.1).all()
    assert (open_grid_risk(tmp_path).read("fhb").value == 0.5).all()
    assert len(list(tmp_path.glob("*/*.npy"))) == 1


def test_a_run_that_fails_leaves_the_one_before_and_no_files(tmp_path):
    save(tmp_path, 0.1)
    with pytest.raises(OSError), writing_grid_risk(tmp_path, RUN):
        raise OSError("No space left on device")
    assert (open_grid_risk(tmp_path).read("fhb").value == 0.1).all()
    assert len(list(tmp_path.glob("*/*.npy"))) == 1


@pytest.mark.parametrize("name", ["index.json", "*/fhb.npy"])
def test_a_damaged_file_is_named_and_the_next_run_mends_it(tmp_path, name):
    save(tmp_path, 0.1)
    file = next(tmp_path.glob(name))
    file.write_bytes(file.read_bytes()[:150])
    with pytest.raises(ServiceError, match="damaged"):
        open_grid_risk(tmp_path)
    save(tmp_path, 0.2)
    assert (open_grid_risk(tmp_path).read("fhb").value == 0.2).all()
