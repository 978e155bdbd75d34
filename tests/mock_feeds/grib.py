"""GRIB2 messages on NOAA's grid, written without the library that reads them."""

import struct
from datetime import timedelta

import numpy as np

from forecaster.weather.geometry import NOAA_GRID

WHOLE_GRID = range(1597), range(2345)
RTMA_RAIN_GRID = range(1377), range(200, 2345)
_BITS = 13


def encode(parameter, start, values, window, extent=None, lead=0, total=False, zigzag=False):
    """`values` lie in `window`, a range of rows and one of columns, of a message over `extent`.

    NaN is a missing cell. With `zigzag` every second row runs backwards, as in NBM.
    """
    rows, columns = extent or window
    # Only the window's rows are packed. The others are at the lowest value, which is all zeros.
    known = np.isfinite(values)
    lowest = np.floor(values[known].min() * 100) if known.any() else 0.0
    band = np.full((len(window[0]), len(columns)), lowest / 100)
    left = window[1].start - columns.start
    band[:, left : left + len(window[1])] = values
    skipped = window[0].start - rows.start
    if zigzag:
        band[1 - skipped % 2 :: 2] = band[1 - skipped % 2 :: 2, ::-1].copy()
    band, before, points = band.ravel(), skipped * len(columns), len(rows) * len(columns)

    bitmap = b"\xff"
    if not known.all():
        present = np.ones(points, bool)
        present[before : before + len(band)] = np.isfinite(band)
        bitmap = b"\0" + np.packbits(present).tobytes()
    count = points - int((~known).sum())
    steps = np.rint(band[np.isfinite(band)] * 100 - lowest).astype(">u2")
    assert steps.max(initial=0) < 2**_BITS
    steps = np.concatenate([np.zeros(before % 8), steps]).astype(">u2")
    bits = np.unpackbits(steps.view(np.uint8)).reshape(-1, 16)[:, 16 - _BITS :]
    data = bytes(before // 8 * _BITS) + np.packbits(bits).tobytes()

    sections = {
        1: struct.pack(">HHBBB", 7, 4, 2, 1, 1) + _time(start) + b"\0\1",
        3: _grid(rows, columns, zigzag),
        4: _product(parameter, start, lead, total),
        5: struct.pack(">IHfHHBB", count, 0, lowest, 0, 2, _BITS, 0),
        6: bitmap,
        7: data.ljust(-(-count * _BITS // 8), b"\0"),
    }
    body = b"".join(struct.pack(">IB", len(s) + 5, n) + s for n, s in sections.items()) + b"7777"
    return b"GRIB\0\0\0\2" + struct.pack(">Q", len(body) + 16) + body


def _time(moment):
    return struct.pack(">HBBBBB", moment.year, moment.month, moment.day, moment.hour, 0, 0)


def _grid(rows, columns, zigzag):
    """Template 3.30, in millionths of a degree and millimetres."""
    north, east = NOAA_GRID.centres(rows.start, columns.start)
    corner = round(north * 1e6), round(east % 360 * 1e6)
    return (
        struct.pack(">BIBBH", 0, len(rows) * len(columns), 0, 0, 30)
        + struct.pack(">BBIBIBI", 1, 0, 6371200, 0, 0, 0, 0)
        + struct.pack(">IIIIB", len(columns), len(rows), *corner, 8)
        + struct.pack(">IIII", 25_000_000, 265_000_000, 2539703, 2539703)
        + struct.pack(">BBIIII", 0, 80 if zigzag else 64, 25_000_000, 25_000_000, 0, 0)
    )


def _product(parameter, start, lead, total):
    """Template 4.0, or 4.8 for the total of the hour that begins `lead` hours after `start`."""
    head = struct.pack(">HHBBBBBHBBI", 0, 8 * total, *parameter, 0, 0, 0, 0, 0, 1, lead)
    head += struct.pack(">BBIBBI", 1, 0, 0, 255, 0, 0)
    if not total:
        return head
    end = start + timedelta(hours=lead + 1)
    return head + _time(end) + struct.pack(">BIBBBIBI", 1, 0, 1, 2, 1, 1, 255, 0)
