"""A field that is described by options or arguments, in the words of the sites file."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import UTC, tzinfo
from pathlib import Path

from forecaster.crops import SMALL_GRAINS, WHEAT, CropField
from forecaster.errors import InputError
from forecaster.risk.site import Site
from forecaster.settings.crop_cells import Doubt
from forecaster.settings.sites import COLUMNS, sites_in
from forecaster.settings.varieties import read_varieties
from forecaster.tables import Table
from forecaster.tables.stated import stated_cells

_OF_THE_PLACE = ("latitude", "longitude", "timezone", "station")


def stated_field(
    settings: Mapping[str, object],
    crop: str,
    zone: tzinfo = UTC,
    placed: bool = True,
    varieties: Path | None = None,
) -> CropField:
    """What is left out is unknown, as an empty cell is. Unless `placed`, it may name no place."""
    stated = stated_cells(settings, COLUMNS)
    if not placed and (names := [name for name in _OF_THE_PLACE if name in stated]):
        raise InputError(f"{names[0]} cannot be set: each cell of the grid has its own")
    usual = {"site": "field", "crop": crop, "timezone": "UTC"}
    return replace(stated_site(settings, {crop}, usual, varieties), zone=zone)


def stated_site(
    settings: Mapping[str, object],
    crops: Collection[str],
    usual: Mapping[str, object],
    varieties: Path | None = None,
) -> Site:
    """`usual` are the cells that `settings` need not give. `varieties` is the table of ratings."""
    stated = stated_cells(settings, COLUMNS)
    given = {name: cell for name, cell in stated.items() if cell is not None}
    cells = {**usual, **given}
    # A variety or a type may yet show that it is barley.
    unsaid = cells.pop("crop") if cells.get("crop") == WHEAT and "crop" not in given else None
    table = Table(Path(), [1], {name: [cell] for name, cell in cells.items()}, [])
    rated = read_varieties(varieties) if "variety" in given else None
    doubts: dict[Doubt, list[int]] = {}
    (site,) = sites_in(table, {*crops, *SMALL_GRAINS} if WHEAT in crops else crops, rated, doubts)
    table.problems.extend(f"{doubt.cause}; give its {doubt.column}" for doubt in doubts)
    if table.problems:
        raise InputError(*(text.removeprefix(table.problem(1, "")) for text in table.problems))
    return replace(site, crop=site.crop or unsaid)
