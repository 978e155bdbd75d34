import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from tests.grid_office import export
from tests.office import OFFLINE


@pytest.mark.slow
def test_every_real_cell_equals_its_hours_scored_as_a_station(office, reference_data):
    path = reference_data / "grids" / "UK_WFDE5_FAPAR_2018_JuneJuly.nc"
    hours = (
        xr.load_dataset(path)
        .astype(float)
        .stack(cell=("lat", "lon"))
        .dropna("cell", subset=["Tair"])
    )
    # FAO 56, equation 11, and the definition of specific humidity.
    temp = hours.Tair - 273.15
    vapour_kpa = hours.Qair * hours.PSurf / 1000 / (0.622 + 0.378 * hours.Qair)
    rh = (100 * vapour_kpa / (0.6108 * np.exp(17.27 * temp / (temp + 237.3)))).clip(max=100)
    times, sites = pd.DatetimeIndex(hours.time, name="time", tz="UTC"), []
    for n, (north, east) in enumerate(hours.cell.values):
        table = pd.DataFrame({"temp_c": temp[:, n], "rh_pct": rh[:, n]}, index=times)
        office.write_weather(table.round(2), f"{n}.csv")
        place = {"latitude": north, "longitude": east, "flowering": "2018-07-20"}
        sites.append({"site": f"c{n}", "station": f"file:{n}.csv", **place})
    office.write_sites(*sites)
    # A stated threshold is not lowered for a sensor that tops out low, which is a repair.
    office.configure(tables=f'{OFFLINE}[wetness]\nrh_pct = 90\n[grid]\nsource = "file:{path}"\n')
    feed = office.replay("2018-07-30T13:00Z")
    grids = {key: export(office, key) for key in ("fhb", "nlb")}

    compared, worst = 0, 0.0
    for site in sites:
        own = feed[site["site"]]
        page = json.loads((office.data / "site" / "sites" / f"{site['site']}.json").read_bytes())
        days = page["infection"]["nlb"]
        week = days["index"][days["current"] - 7 : days["current"] + 1]
        if own["fhb_filled_share"] != 0 or own["nlb_filled_share"] != 0 or None in week:
            continue
        place = {"latitude": site["latitude"], "longitude": site["longitude"]}
        fhb, nlb = (grid.value.sel(place).values for grid in grids.values())
        for cell, station in (
            (fhb[:7], page["flowering_grid"]["probability"][1]),
            (nlb, week),
        ):
            np.testing.assert_allclose(cell, np.array(station, float), rtol=0, atol=0.005)
            worst = max(worst, np.nanmax(abs(cell - np.array(station, float))))
        compared += 1
    print(f"{compared} of {len(sites)} cells compared; the largest difference is {worst:.4f}")
    assert compared > 0.9 * len(sites) > 200
