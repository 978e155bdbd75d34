"""A field that is described by options or arguments, in the words of the sites file."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import UTC, tzinfo
from pathlib import Path

from forecaster.crops import CropField
from forecaster.errors import InputError
from forecaster.risk.site import Site
from forecaster.settings.sites import COLUMNS, sites_in
from forecaster.tables import Table
from forecaster.tables.stated import stated_cells

_OF_THE_PLACE = ("latitude", "longitude", "timezone", "station")


def stated_field(
    settings: Mapping[str, object], crop: str, zone: tzinfo = UTC, placed: bool = True
) -> CropField:
    """What is left out is unknown, as an empty cell is. Unless `placed`, it may name no place."""
    stated = stated_cells(settings, COLUMNS)
    if not placed and (names := [name for name in _OF_THE_PLACE if name in stated]):
        raise InputError(f"{names[0]} cannot be set: each cell of the grid has its own")
    usual = {"site": "field", "crop": crop, "timezone": "UTC"}
    return replace(stated_site(settings, {crop}, usual), zone=zone)


def stated_site(
    settings: Mapping[str, object], crops: Collection[str], usual: Mapping[str, object]
) -> Site:
    """`usual` are the cells that `settings` need not give."""
    stated = stated_cells(settings, COLUMNS)
    cells = {**usual, **{name: cell for name, cell in stated.items() if cell is not None}}
    table = Table(Path(), [1], {name: [cell] for name, cell in cells.items()}, [])
    (site,) = sites_in(table, crops)
    if table.problems:
        raise InputError(*(text.removeprefix(table.problem(1, "")) for text in table.problems))
    return site
