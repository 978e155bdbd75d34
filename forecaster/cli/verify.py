"""`forecaster verify`: a season's forecasts beside what happened."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.options import DEFAULT_CONFIG, ConfigFile, DataDir
from forecaster.errors import InputError

if TYPE_CHECKING:
    from forecaster.settings.config import Config
    from forecaster.store.folder import DataFolder

commands = typer.Typer()


@commands.command()
def verify(
    year: Annotated[int, typer.Argument(min=1940, max=2200, help="The season.")],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            help="A folder, or a .csv or .xlsx file for the table, with the page beside it. "
            "Default: verify/ in the data folder.",
        ),
    ] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
) -> None:
    """Set what was said of each field beside what happened.

    It writes a table that `train` takes, and a page of hits, misses and false alarms. Both
    include private sites. It changes nothing in the store, and contacts no service.
    """
    from forecaster.cli.warnings import warn_of_some
    from forecaster.disk.atomic import replace_file
    from forecaster.export.writing import write_file
    from forecaster.settings.diseases import load_diseases
    from forecaster.settings.setup import load_setup
    from forecaster.store.folder import DataFolder
    from forecaster.verification.findings import Findings
    from forecaster.verification.page import page_of
    from forecaster.verification.season import verify_season
    from forecaster.verification.table import table_of
    from forecaster.verification.wording import summary_of

    setup = load_setup(config)
    folder = DataFolder.last_used(setup.config, data_dir)
    table, page = _files(out or folder.path / "verify", year, setup.config, folder)
    # Last year's crops may have had diseases that this year's do not.
    known = load_diseases(config, setup.config, [])
    with folder.reading() as engine:
        season = verify_season(engine, setup, known, year, datetime.now(UTC))
    findings = Findings(season)
    text = page_of(findings, table.name)
    write_file(table_of(season), table)
    replace_file(page, text.encode())
    print(summary_of(findings, table, page))
    warn_of_some(season.faults)


def _files(out: Path, year: int, config: "Config", folder: "DataFolder") -> tuple[Path, Path]:
    """The table's and the page's."""
    suffix = "" if out.is_dir() else out.suffix.lower()
    if suffix == ".html":
        table = out.with_suffix(".csv")
    elif suffix in (".csv", ".xlsx"):
        table = out
    elif out.is_file():
        raise InputError(f"--out: {out} should be a folder, or end in .csv or .xlsx")
    else:
        table = out / f"verify-{year}.csv"
    if any(
        table.resolve().is_relative_to(d.resolve()) for d in (folder.site, config.data_dir / "site")
    ):
        raise InputError(f"--out: {out} is in the public map, and the results hold private sites")
    if table.resolve() in {file.resolve() for file in config.tables.values()}:
        raise InputError(f"--out: {table} is one of your own files, which the config names")
    return table, table.with_suffix(".html")
