"""A file's rows in order of time, without those whose time is unreadable or far from the rest."""

import numpy as np
import pandas as pd

from forecaster.sources.files.cells import CLOCK_OF
from forecaster.sources.files.input_file import InputFile
from forecaster.sources.files.stamps import read_stamps
from forecaster.sources.files.vocabulary import Role
from forecaster.sources.readings import DAY_S, YEAR_S, span_problem
from forecaster.tables.names import quoted
from forecaster.weather.arrays import Bools, Ints

_STRAY_GAP_S = 300 * DAY_S
_STRAY_ROWS = 3
_LEAP_S = 20 * DAY_S
# A logger that loses its clock counts from 1900, 1970 or 2000 until someone sets it.
_RESET_GAP_S, _LONGEST_RESET_S = 10 * YEAR_S, 30 * DAY_S


def with_times(rows: pd.DataFrame, file: InputFile) -> tuple[pd.DataFrame, list[Role]]:
    """The rows whose times can be read and believed, oldest first as far as they are in order."""
    seconds, offsets, roles = read_stamps(rows, file)
    kept, unread = np.flatnonzero(~np.isnan(seconds)), np.flatnonzero(np.isnan(seconds))
    stray = strays(seconds[kept].astype(np.int64))
    for bad, why in ((unread, "is not a date and time"), (kept[stray], "is far from the others")):
        if len(bad):
            cells = rows.iloc[bad[0]]
            text = " ".join(cells[role] + cells.get(CLOCK_OF.get(role), "") for role in roles)
            text = f"{quoted(text.strip())} {why}"
            if len(bad) > len(kept):
                raise file.error(f"{text}, such as 2027-06-15 13:00", rows.index[bad[0]])
            file.warn_of_rows(rows.index[bad], f"left out, as {text}")
    kept = kept[~stray][:: -1 if np.sign(np.diff(seconds[kept])).sum() < 0 else 1]
    return rows.iloc[kept].assign(seconds=seconds[kept], offset=offsets[kept]), roles


def strays(seconds: Ints) -> Bools:
    """Rows with a mistyped date: far from both neighbours, or from all the other rows."""
    stray = np.zeros(len(seconds), bool)
    leaps = abs(np.diff(seconds)) > _LEAP_S
    if not leaps.any():
        return stray
    if leaps.sum() <= max(2, len(seconds) // 50):
        stray[1:-1] = leaps[:-1] & leaps[1:] & (abs(seconds[2:] - seconds[:-2]) <= DAY_S)
    times = np.sort(seconds)
    groups = np.split(times, np.flatnonzero(np.diff(times) > _STRAY_GAP_S) + 1)
    main = max(groups, key=len)
    for group in (group for group in groups if len(group) < len(main)):
        reset = main[0] - group[-1] > _RESET_GAP_S and np.ptp(group) < _LONGEST_RESET_S
        if (
            len(group) <= min(_STRAY_ROWS, len(main) / _STRAY_ROWS)
            or reset
            or span_problem([group[0], main[-1]])
        ):
            stray |= (seconds >= group[0]) & (seconds <= group[-1])
    return stray
