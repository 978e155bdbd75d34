"""NOAA's buckets on loopback: URMA, RTMA and NBM, with index files, by byte ranges.

Simulated weather lies in a small window of the grid. With `real_size` each message covers the
whole grid, as the real ones do; otherwise only the window, which is far quicker.
"""

import re
import zlib
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import accumulate

import numpy as np

from forecaster.weather.geometry import NOAA_GRID
from forecaster.weather.record import HOUR, utc_day_of
from forecaster.weather.simulation import simulate
from tests.mock_feeds.grib import RTMA_RAIN_GRID, WHOLE_GRID, encode
from tests.mock_feeds.server import MockService, Refused, Reply

# Around Casselton, North Dakota.
BOUNDS = [-97.3, 46.85, -97.15, 46.95]
RTMA_WARMER_C, RTMA_WETTER_MM = 0.5, 0.2

_DELAYS = {"urma": timedelta(minutes=416), "rtma": timedelta(minutes=48)}
_NBM_DELAY = timedelta(minutes=65)
_ELEMENTS = {
    "temp_c": ("TMP:2 m above ground", (0, 0), 273.15),
    "dew_point_c": ("DPT:2 m above ground", (0, 6), 273.15),
    "wind_ms": ("WIND:10 m above ground", (2, 1), 0),
    "rain_mm": ("APCP:surface", (1, 8), 0),
}
_ANALYSIS = re.compile(r"/(urma|rtma)2p5\.(\d{8})/\1+2p5\.t(\d\d)z\.2dvaranl_ndfd\.grb2_wexp")
_RAIN = re.compile(r"/(urma|rtma)2p5\.(\d{8})/\1+2p5\.\2(\d\d)\.(pcp_01h\.wexp|pcp\.184)\.grb2")
_FORECAST = re.compile(r"/(blend)\.(\d{8})/(\d\d)/core/blend\.t\3z\.core\.f(\d{3})\.co\.grib2")


class MockNoaa(MockService):
    tell_the_time = True

    def __init__(self, now, bounds=BOUNDS, real_size=False, days_back=60, dampness=0.0):
        super().__init__(self)
        self.now, self.real_size = now, real_size
        self.absent = lambda product, hour, lead: False
        """For "urma", "rtma", "urma rain", "rtma rain" and "blend", whose hour is its run's."""
        self.revise_rain = lambda hour, rain: rain
        """Gives URMA's rain in the window as it now stands. NaN is a missing cell."""
        self.honours_ranges = self.gives_versions = True
        self.bytes_sent = 0

        west, south, east, north = bounds
        rows, columns = NOAA_GRID.locate([south, south, north, north], [west, east, west, east])
        self.window = range(min(rows) - 1, max(rows) + 2), range(min(columns) - 1, max(columns) + 2)
        north, east = NOAA_GRID.centres(np.array(self.window[0])[:, None], np.array(self.window[1]))
        first_day = utc_day_of(now) - timedelta(days_back)
        self._weather = simulate(north.ravel(), east.ravel(), first_day, days_back + 25, seed=1)
        dew = self._weather.dew_point_c
        dew[:] = np.minimum(dew + dampness, self._weather.temp_c)
        self._steady = lru_cache(8 if real_size else None)(self._messages)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def config(self, timeout=20.0):
        return f'[feeds.noaa]\nurl = "{self.url}"\ntimeout = {timeout}\nbackoff = 0\n'

    def truth(self, cells, first_day, days):
        """What URMA first says of these cells."""
        rows, columns = self.window
        numbers = (cells.row - rows.start) * len(columns) + cells.column - columns.start
        return self._weather.select(numbers).window(first_day, days)

    def downloads(self, since=0):
        """The paths of the requests that were not for an index."""
        return [r.path for r in self.requests[since:] if not r.path.endswith(".idx")]

    def answer(self, request, with_data):
        path = request.path.removesuffix(".idx")
        messages = self._file(path)
        starts = [0, *accumulate(len(content) for _, content in messages)]
        if path != request.path:
            lines = (f"{n + 1}:{starts[n]}:d=0:{label}\n" for n, (label, _) in enumerate(messages))
            return "".join(lines).encode()
        body, headers = b"".join(content for _, content in messages), ()
        if _RAIN.fullmatch(path) and self.gives_versions:
            headers = (("ETag", f'"{zlib.crc32(body)}"'),)
            if request.headers.get("If-None-Match") == headers[0][1]:
                return Reply(b"", 304)
        span = re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("Range", ""))
        if partial := span and self.honours_ranges:
            body = body[int(span[1]) : int(span[2]) + 1 if span[2] else None]
        self.bytes_sent += len(body)
        return Reply(body, 206 if partial else 200, headers)

    def _file(self, path):
        match = _ANALYSIS.fullmatch(path) or _RAIN.fullmatch(path) or _FORECAST.fullmatch(path)
        if match:
            product, is_rain = match[1], match.re is _RAIN
            hour = datetime.strptime(match[2] + match[3], "%Y%m%d%H").replace(tzinfo=UTC)
            lead = int(match[4]) if product == "blend" else 0
            is_out = hour + _DELAYS.get(product, _NBM_DELAY) <= self.now
            if is_out and not self.absent(product + " rain" * is_rain, hour, lead):
                return self._rain(product, hour) if is_rain else self._steady(product, hour, lead)
        raise Refused(404, "NoSuchKey")

    def _field(self, name, hour):
        column = self._weather.hours_through(hour) - 1
        assert column >= 0, "the mock has no weather so far back"
        field = self._weather.values[name][:, column].reshape(tuple(map(len, self.window)))
        return field + _ELEMENTS[name][2]

    def _encode(self, name, start, values, extent=WHOLE_GRID, **how):
        extent = extent if self.real_size else None
        return encode(_ELEMENTS[name][1], start, values, self.window, extent, **how)

    def _rain(self, product, hour):
        rain, extent = self._field("rain_mm", hour), WHOLE_GRID
        if product == "urma":
            rain = self.revise_rain(hour, rain)
        else:
            rain, extent = rain + RTMA_WETTER_MM, RTMA_RAIN_GRID
        return [("", self._encode("rain_mm", hour - HOUR, rain, extent, total=True))]

    def _messages(self, product, start, lead):
        """Labels and contents. Among the wanted ones are others that must not be taken for them."""
        end, messages = start + lead * HOUR, []
        names = ["temp_c", "dew_point_c", "wind_ms"]
        if product == "blend":
            step = 1 if lead <= 48 else 3 if lead <= 192 else 6
            for name in ["rain_mm", *names * (end.hour % step == 0)]:
                total, values = name == "rain_mm", self._field(name, end)
                time = f"{lead - 1}-{lead} hour acc fcst" if total else f"{lead} hour fcst"
                label = f"{_ELEMENTS[name][0]}:{time}:"
                how = {"lead": lead - total, "total": total, "zigzag": not total}
                spread = encode(_ELEMENTS[name][1], start, values * 0 + 3, self.window, **how)
                messages += [
                    (label + "prob >0.254:prob fcst 255/255", spread),
                    (label, self._encode(name, start, values, **how)),
                    (label + "ens std dev", spread),
                ]
            return messages
        for name in names:
            values = self._field(name, end) + RTMA_WARMER_C * (product == "rtma")
            content = self._encode(name, start, values)
            if name != "dew_point_c":
                messages.append(("PRES:surface:anl:", content))
            messages.append((f"{_ELEMENTS[name][0]}:anl:", content))
        return messages
