from zoneinfo import ZoneInfo

import numpy as np
import pytest

from forecaster.sources.files import FileOptions, read_weather


class Read:
    """A file's weather, with its values by UTC hour."""

    def __init__(self, weather):
        self.record = weather.record
        self.first = f"{weather.first_hour:%Y-%m-%dT%H}"
        self.told = "\n".join(weather.understood)
        self.warnings = "\n".join(weather.warnings)
        start, stop = map(self.record.hours_through, (weather.first_hour, weather.last_hour))
        self._hours = slice(start - 1, stop)

    def __getitem__(self, name):
        values = getattr(self.record, name)[0, self._hours].round(3)
        return [None if np.isnan(value) else value for value in values.tolist()]


@pytest.fixture
def read(tmp_path):
    """Reads each text or path as one of a station's files."""

    def read(*files, site=None, **options):
        paths = []
        for number, file in enumerate(files):
            if isinstance(file, str | bytes):
                path = tmp_path / f"{number}.csv"
                path.write_bytes(file.encode() if isinstance(file, str) else file)
                file = path
            paths.append(file)
        return Read(read_weather(paths, FileOptions(**options), site and ZoneInfo(site)))

    return read
