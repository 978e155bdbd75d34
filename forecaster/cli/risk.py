"""`risk` and `diseases`: any disease, on one weather file."""

import logging
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from forecaster.cli.output import print_csv
from forecaster.cli.weather_input import (
    Columns,
    DateOrder,
    Station,
    Timezone,
    Units,
    WeatherFiles,
    load_checked,
    parse_timezone,
)
from forecaster.errors import InputError

log = logging.getLogger(__name__)
commands = typer.Typer()

OfficeConfig = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="An office's config, for its own diseases, model, cut-points and wetness rule.",
    ),
]


@commands.command()
def risk(
    files: WeatherFiles,
    disease: Annotated[
        str, typer.Option(metavar="KEY", help="As `diseases` lists it, or a disease's TOML file.")
    ],
    timezone: Timezone = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="A column of the sites file, such as wheat_type=spring. Repeatable.",
        ),
    ] = None,
    config: OfficeConfig = None,
    column: Columns = None,
    unit: Units = None,
    date_order: DateOrder = None,
    station: Station = None,
) -> None:
    """A disease's value and level for every day of a weather file, in season or not, as CSV."""
    from forecaster.interface.catalogue import find_disease, table_of_varieties
    from forecaster.interface.preparing import after_the_checks
    from forecaster.interface.scoring import Period, provenance, rain_unknown_shares, shown_columns
    from forecaster.models.levels import Level
    from forecaster.settings.stated import stated_field
    from forecaster.tables import parse_column_options
    from forecaster.tables.numbers import number_cell

    if not timezone:
        raise InputError("days are local: give --timezone, such as America/Chicago")
    model, zone = find_disease(disease, config), parse_timezone(timezone)
    stated = parse_column_options(settings, "--set")
    field = stated_field(stated, model.about.crop, zone, varieties=table_of_varieties(config))
    weather = load_checked(files, timezone, column, unit, date_order, station)
    period = Period.of(weather.first_hour, weather.last_hour, zone)
    days = period.score(model, after_the_checks(weather.record), field)

    numbers = shown_columns(days, details=True)
    levels = [Level(code).label for code in numbers.pop("level")[0].tolist()]
    cells = {name: [number_cell(v, 4) for v in row[0].tolist()] for name, row in numbers.items()}
    columns = {"date": period.dates, "value": cells["value"], "level": levels, **cells}
    print_csv(columns, zip(*columns.values(), strict=True))
    if notes := provenance(model, field, rain_unknown_shares(days))["notes"]:
        log.warning("%s", notes)


@commands.command()
def diseases(
    key: Annotated[
        str | None, typer.Argument(help="One disease, or its TOML file, to print its whole page.")
    ] = None,
    config: OfficeConfig = None,
    toml: Annotated[
        bool, typer.Option("--toml", help="Print that disease's file, to start your own from.")
    ] = False,
) -> None:
    """List every disease, with its crop, region, source and record."""
    from forecaster.diseases.page import as_markdown
    from forecaster.interface.catalogue import describe_diseases, file_text, find_disease

    if key:
        disease = find_disease(key, config)
        print(file_text(disease) if toml else as_markdown(disease), end="")
        return
    if toml:
        raise InputError("--toml needs a disease, as in: forecaster diseases tar_spot --toml")
    for about in describe_diseases(config):
        print(f"{about.pop('key')}: {about.pop('name')}")
        for term, text in about.items():
            start = f"  {term.capitalize() + ':':9}"
            print(start + textwrap.fill(text, 88).replace("\n", "\n" + " " * len(start)))
