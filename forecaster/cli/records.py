"""`backfill`, `export`, `backup` and `restore`."""

import logging
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Literal

import typer

from forecaster.cli.options import (
    DEFAULT_CONFIG,
    ConfigFile,
    DataDir,
    FieldSettings,
    FirstDay,
    LastDay,
    parse_day,
)
from forecaster.cli.output import data_output
from forecaster.errors import InputError

log = logging.getLogger(__name__)
commands = typer.Typer()

MAX_BACKFILL_DAYS = 366
_SEASON = (3, 1), (9, 30)


@commands.command()
def backfill(
    year: Annotated[
        int | None, typer.Argument(min=1940, max=9999, help="Its season: 1 March to 30 September.")
    ] = None,
    first: FirstDay = None,
    last: LastDay = None,
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
    replace_facts: Annotated[
        bool,
        typer.Option("--replace-facts", help="Store the sites file's rows as that season's."),
    ] = False,
) -> None:
    """Score every night of a past season.

    It uses observed weather alone, and publishes and mails nothing. A site gets what each night
    would have said, but for a sensor that later proves faulty. A grid is scored with hindsight, on
    up to nine days of later weather.
    """
    from forecaster.cli.progress import progress_bar
    from forecaster.cli.warnings import warn_and_fail, warn_of_some
    from forecaster.nightly.backfill import backfill
    from forecaster.settings.setup import load_setup
    from forecaster.store.folder import DataFolder
    from forecaster.store.runs import RunKind

    start = parse_day(first, "--from") or (date(year, *_SEASON[0]) if year else None)
    if start is None:
        raise InputError("Name the season, as in `forecaster backfill 2019`, or give --from.")
    setup = load_setup(config)
    last_night = setup.config.service.last_run_time(datetime.now(UTC), setup.zone)
    latest = last_night.astimezone(setup.zone).date()
    end = min(parse_day(last, "--to") or (date(year, *_SEASON[1]) if year else latest), latest)
    if start > end:
        raise InputError(f"There is no past night from {start} to {end}.")
    if end - start >= timedelta(MAX_BACKFILL_DAYS):
        raise InputError(f"A backfill takes at most {MAX_BACKFILL_DAYS} nights; give --to.")

    folder = DataFolder.claimed(config, setup, data_dir, RunKind.BACKFILL)
    with progress_bar("Scoring nights") as progress:
        done = backfill(setup, folder, start, end, progress, replace_facts)
    span = f"from {start} to {end}"
    if setup.sites:
        print(f"Stored {done.rows:,} risks {span}. `forecaster export` writes them out.")
    if done.cells:
        command = f"forecaster export grid --from {start} --to {end}"
        print(f"Stored {done.cells:,} cells {span}. `{command}` writes them out.")
    if done.from_the_store:
        print(
            f"Fields scored as they were that season, and not as the sites file now has them: "
            f"{done.from_the_store:,}. If the file is right for that season, add --replace-facts."
        )
    if done.kept:
        print(f"Kept {done.kept:,} earlier risks, as the sites file lacks that season's dates.")
    warn_of_some(setup.faults)
    warn_and_fail(done.faults)


@commands.command()
def export(
    table: Annotated[
        Literal["risk", "weather", "runs", "reports", "grid"], typer.Argument(help="What to write.")
    ] = "risk",
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            help="A .csv, .xlsx or (grid) .nc file. Default: CSV on standard output.",
        ),
    ] = None,
    first: FirstDay = None,
    last: LastDay = None,
    site: Annotated[list[str] | None, typer.Option(help="Only this site id; repeatable.")] = None,
    disease: Annotated[
        str | None, typer.Option(metavar="KEY", help="For the grid: as `diseases` lists it.")
    ] = None,
    stated: FieldSettings = None,
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
) -> None:
    """Write stored risk, weather, runs or phone reports as a table, or the grid as NetCDF.

    Private sites are included.
    """
    if table == "grid":
        from forecaster.cli.export_grid import export_grid

        if site:
            raise InputError("--site is not for the grid, which has cells")
        days = parse_day(first, "--from"), parse_day(last, "--to")
        export_grid(config, data_dir, disease, stated, out, *days)
        return
    if disease or stated:
        raise InputError("--disease and --set are only for `export grid`")

    from forecaster.export.reports import report_rows
    from forecaster.export.rows import risk_rows, run_rows
    from forecaster.export.weather import weather_rows
    from forecaster.export.writing import write_csv, write_file
    from forecaster.settings.config import load_config
    from forecaster.store.folder import DataFolder

    span = parse_day(first, "--from") or date.min, parse_day(last, "--to") or date.max
    settings = load_config(config)
    if out and out.resolve() in {file.resolve() for file in settings.tables.values()}:
        raise InputError(f"--out: {out} is one of your own files, which the config names")
    with DataFolder.of(settings, data_dir).reading() as engine, engine.connect() as connection:
        if table == "runs":
            rows = run_rows(connection, *span)
        elif table == "reports":
            rows = report_rows(connection, *span, site or ())
        elif table == "weather":
            rows = weather_rows(connection, settings, *span, site or ())
        else:
            rows = risk_rows(connection, *span, site or ())
        if settings.simulated:
            rows = rows.with_constant("weather", "simulated")
        if out is None:
            write_csv(rows, data_output())
        else:
            write_file(rows, out)
            log.info("Wrote %s rows to %s.", f"{rows.count:,}", out)


@commands.command()
def backup(
    file: Annotated[
        Path, typer.Argument(help="A new .db file, or a folder to put a dated one in.")
    ],
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
) -> None:
    """Copy the database to one file, even while the service runs."""
    from forecaster.settings.config import load_config
    from forecaster.store.backup import back_up
    from forecaster.store.folder import DataFolder

    if file.is_dir() or not file.suffix:
        file /= f"forecaster-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.db"
    with DataFolder.of(load_config(config), data_dir).reading(migrate=False) as engine:
        back_up(engine, file)
    print(file)


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")],
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
) -> None:
    """Fill an empty data folder or database from a backup."""
    from forecaster.settings.config import load_config
    from forecaster.store.backup import restore, verify_backup
    from forecaster.store.folder import DataFolder, refuse_others_folder

    folder = DataFolder.of(load_config(config), data_dir)
    refuse_others_folder(config, folder.path)
    verify_backup(file)
    with folder.writing() as engine:
        restore(file, engine, folder.path)
    print(f"Restored {file}. The next run publishes the map again.")
