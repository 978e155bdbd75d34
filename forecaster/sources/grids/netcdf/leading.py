"""Which of several files says what the grid is."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from forecaster.errors import InputError
from forecaster.sources.grids.netcdf.file import GridFile, open_file
from forecaster.sources.grids.netcdf.quantities import TEMPERATURE
from forecaster.weather.geometry import Geometry, same_grid

_NO_TEMPERATURE = "no variable is the air temperature near the ground, by its name or standard_name"


def leading_file(
    pattern: str, paths: Sequence[Path], stamps_start: bool, stored: Geometry | None
) -> tuple[Path, GridFile]:
    """One on the `stored` grid, or else on the grid that most files with a temperature share."""
    problems = [] if paths else [f"{pattern}: no such file"]
    firsts: dict[Path, GridFile] = {}
    votes: Counter[Path] = Counter()
    without_temperature = None
    for path in paths:
        try:
            with open_file(path, stamps_start) as file:
                has_temperature = TEMPERATURE in file.series
        except InputError as error:
            problems.append(str(error))
            continue
        if stored and same_grid(file.geometry, stored):
            if has_temperature:
                return path, file
            without_temperature = without_temperature or (path, file)
        elif has_temperature:
            first = next(
                (p for p, f in firsts.items() if same_grid(f.geometry, file.geometry)), path
            )
            firsts.setdefault(first, file)
            votes[first] += 1
    if without_temperature:
        return without_temperature
    if not votes:
        raise InputError(*problems[:3] or [f"{pattern}: {_NO_TEMPERATURE}"])
    path = votes.most_common(1)[0][0]
    return path, firsts[path]
