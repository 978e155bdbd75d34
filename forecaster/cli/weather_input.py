"""What the commands that read a weather file share: their options, and the reading itself.

@commands.command()
def infection(
    files: WeatherFiles,
    timezone: Timezone = None,
    column: Columns = None,
    unit: Units = None,
    date_order: DateOrder = None,
    station: Station = None,
) -> None:
    record = load_checked(files, timezone, column, unit, date_order, station)
"""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from forecaster.weather.record import HourlyRecord

log = logging.getLogger(__name__)

_PANEL = "Where the file does not say"

WeatherFiles = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="One station's weather, in any layout.")
]
Timezone = Annotated[
    str | None,
    typer.Option(
        "--timezone",
        metavar="TZ",
        help="The station's zone, such as America/Chicago, or UTC-6 for a clock that never changes.",
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="OURS=THEIRS",
        help="The column that holds time, date, temp, rh, dew_point, rain or wet. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
Units = Annotated[
    list[str] | None,
    typer.Option(
        "--unit",
        metavar="NAME=UNIT",
        help="Such as temp=F, rain=in, rh=fraction or wet=minutes. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
DateOrder = Annotated[
    str | None,
    typer.Option(
        "--date-order",
        metavar="dmy|mdy|ymd",
        help="How to read a date such as 03/04/27.",
        rich_help_panel=_PANEL,
    ),
]
Station = Annotated[
    str | None,
    typer.Option(
        "--station",
        metavar="ID",
        help="The station to read from a file that holds several.",
        rich_help_panel=_PANEL,
    ),
]


def load_checked(
    files: Path | Sequence[Path],
    timezone: str | None = None,
    column: Sequence[str] | None = None,
    unit: Sequence[str] | None = None,
    date_order: str | None = None,
    station: str | None = None,
) -> "HourlyRecord":
    """Read and check one station's weather, and tell the user what was understood.

    Gaps are left as they are: models want `interpolate_short_gaps` next.
    """
    from forecaster.sources.files import FileOptions, read_weather
    from forecaster.weather.checks import check

    options = FileOptions(timezone=timezone)
    weather = read_weather([files] if isinstance(files, Path) else files, options, None)
    return check(weather.record).record
