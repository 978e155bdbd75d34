import shutil
from datetime import UTC, datetime, timedelta

import pytest

from forecaster.models.levels import Level
from tests.grid_office import export
from tests.mock_feeds.noaa import BOUNDS, MockNoaa

NOW = datetime(2026, 6, 20, 9, tzinfo=UTC)


@pytest.mark.slow
def test_a_full_disk_stops_the_grids_download_and_the_next_run_mends_it(office, small_disk_if_root):
    if not (disk := small_disk_if_root):
        pytest.skip("this user cannot mount a small disk")
    office.data = disk / "data"
    with MockNoaa(NOW) as noaa:
        grid = f'[grid]\nsource = "noaa"\nbounds = {BOUNDS}\n'
        office.config.write_text(f'diseases = ["nlb"]\n{grid}{noaa.config()}')
        earlier = NOW - timedelta(3)
        assert office.command("run", "--as-of", earlier.isoformat()).code == 0

        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - 300_000))
        outcome = office.command("run", "--as-of", NOW.isoformat())
        assert outcome.code == 1
        assert "No space left" in outcome.err + outcome.out
        assert "Traceback" not in outcome.err

        (disk / "ballast").unlink()
        asked = len(noaa.requests)
        assert office.command("run", "--as-of", NOW.isoformat()).code == 0
        assert not [path for path in noaa.downloads(asked) if "20260616/urma2p5.t" in path]
    assert export(office, "nlb").sel(time="2026-06-19").level.max() >= Level.LOW
