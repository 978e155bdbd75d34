"""Removing the gridded weather that no model will read again."""

import shutil
from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime, timedelta

from forecaster.store.grid_weather import GridWeather
from forecaster.weather.record import HUMIDITY, utc_day_of
from forecaster.weather.variables import VARIABLES

# A slip in the bounds can be put right without fetching everything again.
OTHER_REGIONS_KEPT = timedelta(7)
_USED = "last used"


def prune_grid(
    store: GridWeather, first_days: Mapping[str, date], now: datetime, surely_past: datetime
) -> None:
    """Days are counted back from `surely_past`, in case the clock has leapt ahead."""
    today, sure_day = utc_day_of(now), utc_day_of(surely_past)
    notes = store.notes()
    by_day = defaultdict(list)
    for key in notes:
        by_day[key.partition(" ")[0]].append(key)

    def is_old(day: date, name: str) -> bool:
        first = first_days.get("dew_point_c" if name in HUMIDITY else name, today)
        return sure_day - day > today - first

    expired, dropped = [], set()
    for name in store.variables():
        for day in (day for day in store.array(name).days() if is_old(day, name)):
            keys = by_day[str(day)]
            # A source that notes whole days would never fetch one variable of them again.
            own = [key for key in keys if name in key]
            whole_day = all(is_old(day, other) for other in VARIABLES)
            if whole_day or own or not keys:
                expired.append((name, day))
                dropped.update(keys if whole_day else own)
    kept = {key: note for key, note in notes.items() if key not in dropped}
    store.save_notes(kept | {_USED: str(today)})
    for name, day in expired:
        store.array(name).remove(day)

    for other in map(GridWeather, store.path.parent.iterdir()):
        if other != store and other.path.is_dir():
            used = other.notes().get(_USED)
            if not used:
                other.save_notes(other.notes() | {_USED: str(today)})
            elif sure_day - date.fromisoformat(used) > OTHER_REGIONS_KEPT:
                shutil.rmtree(other.path)


def forget_damaged_days(store: GridWeather) -> None:
    """So that the source fetches them again."""
    arrays = [store.array(name) for name in store.variables()]
    if days := tuple({str(day) for array in arrays for day in array.damaged_days()}):
        store.save_notes({k: note for k, note in store.notes().items() if not k.startswith(days)})
        for array in arrays:
            array.clear_damage()
