"""What a run prints of its grid."""

from collections.abc import Iterator, Sequence

from forecaster.diseases.about import About
from forecaster.store.runs import CellCounts


def grid_lines(diseases: Sequence[About], grid: CellCounts | None) -> Iterator[str]:
    if grid is None:
        return
    yield f"Grid of {grid.cells:,} cells, today:"
    for about in diseases:
        if levels := grid.levels.get(about.key):
            yield f"  {about.name}: {', '.join(f'{n:,} {level}' for level, n in levels.items())}"
    if others := [about.name for about in diseases if about.key not in grid.levels]:
        yield f"  Out of season or region: {', '.join(others)}"


def grid_warnings(grid: CellCounts | None) -> list[str]:
    return [grid.stale_warning] if grid and grid.silent else []
