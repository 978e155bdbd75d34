"""The sites file: one row for each field or place that gets a risk."""

import glob
import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product
from operator import itemgetter
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

import tzfpy

from forecaster.crops import SMALL_GRAINS, Spraying
from forecaster.risk.site import Site
from forecaster.settings.crop_cells import CROP_COLUMNS, Doubt, Grown, grown_in
from forecaster.settings.crop_words import GRAINS, RESISTANCE, GrainType
from forecaster.settings.crop_words import RESISTANCES as RESISTANCES
from forecaster.settings.crop_words import WHEAT_TYPES as WHEAT_TYPES
from forecaster.settings.regions import counties_confused, region_cell
from forecaster.settings.varieties import Varieties
from forecaster.sources.registry import parse_station
from forecaster.tables import Choice, Column, Date, Table, Text, read_table
from forecaster.tables.kinds import LATITUDE, LONGITUDE, YES_OR_NO, DateOrNo, Habits, RowSpacing
from forecaster.tables.names import quoted
from forecaster.weather.station import StationId
from forecaster.words import some_of

log = logging.getLogger(__name__)

MAX_ID_LENGTH = 100
_TICKS = frozenset({"x", "X", "\u2713"})

_IRRIGATED = {
    **YES_OR_NO.spellings,
    **dict.fromkeys(("irrigated", "pivot", "center pivot", "sprinkler", "furrow", "drip"), True),
    **dict.fromkeys(("dryland", "dry", "rainfed", "none", "not irrigated", "non-irrigated"), False),
}
_SPACINGS = ("row_spacing", "row_spacing_in", "row_spacing_cm")
_crop_cells = itemgetter(*CROP_COLUMNS)

COLUMNS = (
    Column("site", Text(), required=True, aliases=("id", "site_id", "field", "field_id")),
    Column("name", Text(), aliases=("site_name", "field_name")),
    Column("region", Text(), aliases=("regions",)),
    Column("state", Text(), aliases=("province",)),
    Column("county", Text()),
    Column("latitude", LATITUDE, required=True, aliases=("lat",)),
    Column("longitude", LONGITUDE, required=True, aliases=("lon", "long", "lng")),
    Column("crop", Text()),
    Column("variety", Text(), aliases=("cultivar", "hybrid")),
    Column("wheat_type", GrainType(GRAINS), aliases=("wheat_class", "market_class")),
    Column("resistance", RESISTANCE, aliases=("fhb_resistance", "fhb_rating", "scab_rating")),
    Column("previous_crop", Text(), aliases=("prev_crop", "prior_crop", "last_crop")),
    Column("corn_residue", YES_OR_NO, aliases=("maize_residue",)),
    Column("flowering", Date(), aliases=("flowering_date", "anthesis")),
    Column("planting", Date(), aliases=("planting_date", "sowing", "sowing_date")),
    Column("emergence", Date(), aliases=("emergence_date",)),
    Column("sprayed", DateOrNo(), aliases=("sprayed_on", "last_spray", "last_sprayed")),
    Column("irrigated", Choice(_IRRIGATED), aliases=("irrigation",)),
    Column("row_spacing", RowSpacing(), aliases=("row_width",)),
    Column("row_spacing_in", RowSpacing("in"), aliases=("row_spacing_inches",)),
    Column("row_spacing_cm", RowSpacing("cm")),
    Column("station", Text()),
    Column("station_name", Text()),
    Column("timezone", Text(), aliases=("time_zone", "tz")),
    # As text, since N/A must not pass for an empty cell.
    Column("public", Text()),
    # For people only: a spreadsheet nearly always has such a column.
    Column("comment", Text(), aliases=("comments", "note", "notes", "remarks")),
)


def station_files(station: StationId, folder: Path) -> list[Path]:
    """The files of a `file:` station, in order of name."""
    pattern = Path(station.code).expanduser()
    if (folder / pattern).is_file():
        return [folder / pattern]
    names = glob.glob(str(pattern), root_dir=folder)  # noqa: PTH207 (the pattern may be absolute)
    return [folder / name for name in sorted(names) if (folder / name).is_file()]


def stations_without_files(sites: Sequence[Site], folder: Path) -> set[StationId]:
    stations = {site.file_station for site in sites if site.file_station}
    return {station for station in stations if not station_files(station, folder)}


def sites_in(
    table: Table,
    crops: Collection[str],
    varieties: Varieties | None = None,
    doubts: dict[Doubt, list[int]] | None = None,
) -> list[Site]:
    """The sites of a table with `COLUMNS`. Faulty rows add to the table's problems.

    `doubts` takes each variety or previous crop that is not known, with its rows. Without it they
    are logged.
    """
    varieties = varieties or Varieties()
    unsure = {} if doubts is None else doubts
    alike: dict[tuple[object, ...], Grown] = {}
    sites = []
    public, _ = public_rows(table)
    columns = [column.name for column in COLUMNS]
    for row, *values in table.by_row(*columns):
        cells = dict(zip(columns, values, strict=True))
        if (grown := alike.get(key := _crop_cells(cells))) is None:
            grown = alike[key] = grown_in(cells, crops, varieties)
        crop, causes = grown.crop, list(grown.problems)
        for doubt in grown.doubts:
            unsure.setdefault(doubt, []).append(row)
        station = _station(cells["station"], causes)
        zone = _named_zone(cells["timezone"], causes)
        flowering, planting = cells["flowering"], cells["planting"]
        if flowering and crop not in (None, *SMALL_GRAINS):
            causes.append(f"flowering is the wheat's flowering date, but the crop is {crop}")
        if planting and (emergence := cells["emergence"]) and 0 < (planting - emergence).days < 200:
            causes.append(f"emergence, {emergence}, is before planting, {planting}")
        spacings = [cells[name] for name in _SPACINGS if cells[name]]
        if len(spacings) > 1:
            causes.append("the row spacing is given twice")
        if len(cells["site"] or "") > MAX_ID_LENGTH:
            causes.append(f"site: an id may have at most {MAX_ID_LENGTH} characters")
        table.problems.extend(table.problem(row, cause) for cause in causes)
        if cells["site"] is None:
            continue
        # A site with faulty coordinates is kept, so that its subscribers are not blamed too.
        latitude, longitude = cells["latitude"] or 0.0, cells["longitude"] or 0.0
        sites.append(
            Site(
                id=cells["site"],
                name=cells["name"] or cells["site"],
                latitude=latitude,
                longitude=longitude,
                zone=zone or ZoneInfo(tzfpy.get_tz(longitude, latitude) or "UTC"),
                region=region_cell(cells["region"], cells["state"], cells["county"]),
                crop=crop,
                variety=grown.variety,
                wheat_type=grown.wheat_type,
                resistance=grown.resistance,
                previous_crop=grown.previous_crop,
                corn_residue=grown.corn_residue,
                flowering=flowering,
                planting=planting,
                emergence=cells["emergence"],
                irrigated=cells["irrigated"],
                row_spacing_cm=spacings[0] if spacings else None,
                sprays=(Spraying(cells["sprayed"]),) if cells["sprayed"] else (),
                last_sprayed=cells["sprayed"] or None,
                station=station,
                station_name=cells["station_name"] or "",
                public=row in public,
                row=row,
            )
        )
    for doubt, rows in unsure.items() if doubts is None else ():
        log.warning("%s", _doubt_in(table, doubt, rows))
    return sites


def _doubt_in(table: Table, doubt: Doubt, rows: Sequence[int]) -> str:
    return f"{table.path}, row {some_of(list(map(str, rows)))}: {doubt.text}"


def read_sites(
    path: Path,
    crops: Collection[str],
    varieties: Varieties,
    problems: list[str],
    faults: list[str],
    warnings: list[str],
) -> list[Site]:
    table, unsure = read_table(path, COLUMNS), dict[Doubt, list[int]]()
    sites = sites_in(table, crops, varieties, unsure)
    problems += table.problems
    for each, rows in unsure.items():
        (faults if each.is_fault else warnings).append(_doubt_in(table, each, rows))
    warnings += [f"{path}: {text}" for text in counties_confused(sites)]
    for row, doubt in public_rows(table)[1].items():
        # Any table's row may end early, so that is no fault unless the file ends there too.
        allowed = row in table.short_rows and row != table.open_row
        text = f"public: {doubt}, so the site is kept private; write yes or no"
        (warnings if allowed else faults).append(table.problem(row, text))
    first_rows: dict[str, int] = {}
    for site in sites:
        first = first_rows.setdefault(site.id.casefold(), site.row)
        if first != site.row:
            problems.append(table.problem(site.row, f"site {site.id!r} is also in row {first}"))
    zoned = {row for row, zone in table.by_row("timezone") if zone}
    problems += [
        table.problem(
            site.row,
            f"longitude: {site.longitude:g} is far from most sites, and {-site.longitude:g} is "
            "among them; west is negative. If it is right, give the site's timezone",
        )
        for site in _mirrored(sites)
        if site.row not in zoned
    ]
    if not table.rows:
        problems.append(f"{path}: there are no sites in it")
    return sites


def public_rows(table: Table) -> tuple[set[int], dict[int, str]]:
    """The rows that may be published, and why each in doubt is so. Those are private."""
    if "public" not in table:
        return set(table.rows), {}
    ticked = not _TICKS.isdisjoint(table["public"])
    public, doubts = set(), {}
    for row, text in table.by_row("public"):
        if text is None and table.may_be_cut(row, "public"):
            doubts[row] = "the row ends early, and may have been cut off"
        elif text is None and ticked:
            doubts[row] = "it is empty where other rows are ticked"
        elif (answer := text is None or _yes_or_no(text)) is None:
            doubts[row] = f"{quoted(text)} is neither yes nor no"
        elif answer:
            public.add(row)
    return public, doubts


@lru_cache(maxsize=64)
def _yes_or_no(text: str) -> bool | None:
    with suppress(ValueError):
        return None if "?" in text else bool(YES_OR_NO.parse(text, Habits()))
    return None


def _mirrored(sites: Sequence[Site]) -> list[Site]:
    """Those whose longitude has the rarer sign, and with the other would lie near another site."""
    west, east = [s for s in sites if s.longitude < -20], [s for s in sites if s.longitude > 20]
    odd, usual = sorted((east, west), key=len)
    squares = {(round(site.latitude), round(-site.longitude)) for site in usual}
    near = {
        (north + n, east + e) for north, east in squares for n, e in product(range(-2, 3), repeat=2)
    }
    return [site for site in odd if (round(site.latitude), round(site.longitude)) in near]


def _station(text: str | None, causes: list[str]) -> StationId | None:
    try:
        return None if text is None else parse_station(text)
    except ValueError as error:
        causes.append(f"station: {error}")
        return None


def _named_zone(text: str | None, causes: list[str]) -> ZoneInfo | None:
    if text is None:
        return None
    if name := _zone_names().get(text.casefold().replace(" ", "_")):
        return ZoneInfo(name)
    causes.append(f"timezone: {text!r} is not a zone such as America/Chicago; it may be left empty")
    return None


@cache
def _zone_names() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}
