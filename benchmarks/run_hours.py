"""How the hour of a run with no forecast changes leaf blight's level, at real airports in 2019.

    python -m benchmarks.run_hours DATA

DATA holds weather/isd_lite. Each run is compared with the one at noon, when the date is whole.
"""

import sys
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd
import tzfpy

from forecaster.crops import MAIZE
from forecaster.diseases.weibull import WeibullInfection
from forecaster.models.levels import Level
from forecaster.models.pathogen import load_pathogen
from forecaster.risk.site import Site
from forecaster.weather.interpolation import interpolate_short_gaps
from forecaster.weather.record import HourlyRecord
from forecaster.weather.station import Station, StationWeather
from forecaster.weather.wetness import WetnessRule
from tests.weather.real_series import airports

HOURS = 0, 3, 6, 9, 12, 13, 18, 23
DAYS = [date(2019, 6, 15) + timedelta(day) for day in range(93)]
BLIGHT = WeibullInfection(load_pathogen(), WetnessRule())


def levels_by_hour(site: Site, record: HourlyRecord, day: date) -> Iterator[Level]:
    record = record.window(day - timedelta(20), 23)
    for hour in HOURS:
        now = datetime.combine(day, time(hour), site.zone).astimezone(UTC)
        known = interpolate_short_gaps(record.through(now))
        weather = StationWeather((Station(site.id, site.name),), known, {})
        [risk] = BLIGHT.assessor([(site, 0)])(weather, now, False).risks
        yield risk.level


def main(data: Path) -> None:
    records = airports(data)
    rows = []
    for row in pd.read_csv(data / "weather/isd_lite/stations.csv").itertuples():
        zone = ZoneInfo(tzfpy.get_tz(row.lon, row.lat))
        site = Site(row.icao, row.icao, latitude=row.lat, longitude=row.lon, zone=zone, crop=MAIZE)
        rows += [list(levels_by_hour(site, records[row.icao], day)) for day in DAYS]
    levels = pd.DataFrame(rows, columns=HOURS)
    risky, low = levels[levels[12] > Level.LOW], levels[levels[12] == Level.LOW]
    counts = {
        f"low, of {len(risky)} moderate or high": (risky == Level.LOW).sum(),
        f"moderate, of {len(low)} low": (low == Level.MODERATE).sum(),
        f"high, of {len(low)} low": (low == Level.HIGH).sum(),
        f"no data, of {len(levels)}": (levels == Level.NO_DATA).sum(),
    }
    print(pd.DataFrame(counts).T.to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
