"""`init`, `check` and `accept`."""

import logging
import shutil
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from forecaster.cli.options import DEFAULT_CONFIG, ConfigFile, DataDir
from forecaster.errors import InputError

log = logging.getLogger(__name__)
commands = typer.Typer()

EXAMPLE = Path(__file__).parents[1] / "settings" / "example"


@commands.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")] = Path(),
) -> None:
    """Write a working config, with example sites and subscribers."""
    names = sorted(file.name for file in EXAMPLE.iterdir())
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    if taken := [folder / name for name in names if (folder / name).exists()]:
        raise InputError(*(f"{path} already exists; init overwrites nothing" for path in taken))
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        print(shutil.copyfile(EXAMPLE / name, folder / name))
    log.info(
        "Put your fields in sites.csv (or name your .xlsx in forecaster.toml) and your people in\n"
        "subscribers.csv. Set site_url to the address at which they will see the map.\n"
        "Then, in that folder:\n"
        "  forecaster check\n  forecaster serve"
    )


@commands.command()
def check(config: ConfigFile = DEFAULT_CONFIG, data_dir: DataDir = None) -> None:
    """Find every problem in the config and its files.

    No service is contacted.
    """
    from forecaster.cli.link_check import link_lines, link_warnings
    from forecaster.cli.warnings import warn_of_some
    from forecaster.crops import MAIZE, WHEAT, crop_named
    from forecaster.diseases.dates import last_season_notes
    from forecaster.gather.files import import_files
    from forecaster.nightly.grid_check import check_grid
    from forecaster.publish.mail.login import Login
    from forecaster.service.edits import Edits
    from forecaster.settings.setup import load_setup, missing_station_files
    from forecaster.settings.sites import station_files
    from forecaster.store.scratch import scratch_store
    from forecaster.weather.station import StationId

    setup = load_setup(config)
    warn_of_some(setup.warnings)
    missing = missing_station_files(setup.config, setup.sites, setup.folder)
    with scratch_store() as (engine, _):
        unread = import_files(engine, setup)
    unreadable = [
        cause for key, cause in unread.items() if station_files(StationId.of(key), setup.folder)
    ]
    edits = Edits(config, data_dir)
    edits.refuse_others_folder()
    losses = edits.losses(setup)
    now = datetime.now(UTC)
    grid = check_grid(setup, now, edits.data_dir)
    if problems := [*losses, *setup.faults, *missing, *unreadable, *grid.problems]:
        raise InputError(*problems)

    warn_of_some(grid.warnings)
    warn_of_some(
        f"{setup.config.sites}, row {site.row}: {note}"
        for site in setup.sites
        for note in last_season_notes(site, site.today(now), setup.diseases)
    )
    grown = {site.crop for site in setup.sites} | {WHEAT, MAIZE}
    for about in (disease.about for disease in setup.diseases):
        if crop_named(about.crop) not in grown and not setup.config.grid:
            log.warning("No site's crop is %s, so %s is not scored.", about.crop, about.name)
    if setup.subscribers and setup.config.mail is None:
        log.warning("There is no [mail] table, so alerts are written as files and not sent.")
    if setup.config.mail and (problem := Login(setup.config.mail).problem()):
        log.warning("With this environment no mail can be sent: %s.", problem)
    if setup.config.operator is None:
        log.warning("There is no operator, so nobody is told of a failed run or a silent station.")
    if setup.subscribers:
        warn_of_some(link_warnings(setup.config))
    people = {subscriber.email.casefold() for subscriber in setup.subscribers}
    print(f"{config} is in order. Sites: {len(setup.sites):,}. Subscribers: {len(people):,}.")
    print(f"Diseases: {', '.join(disease.about.key for disease in setup.diseases)}.")
    # If every longitude lacks its minus sign, only a strange zone shows it.
    zones = Counter(str(site.zone) for site in setup.sites).most_common()
    if zones:
        print(f"The sites lie in: {', '.join(f'{zone} ({count:,})' for zone, count in zones)}.")
    if readers := {each.email.casefold() for each in setup.subscribers if each.bulletin}:
        weekday = setup.config.bulletin.weekday.capitalize()
        print(f"Readers of the bulletin, which goes out each {weekday}: {len(readers):,}.")
    if setup.config.varieties:
        named = sum(bool(site.variety) for site in setup.sites)
        print(f"Sites with a variety to look up in {setup.config.varieties.name}: {named:,}.")
    for line in (*(link_lines(setup.config) if setup.subscribers else ()), *grid.lines):
        print(line)


@commands.command()
def accept(
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
    take_over: Annotated[
        bool, typer.Option("--take-over", help="Also take the store from another config.")
    ] = False,
    clock: Annotated[
        bool, typer.Option("--clock", help="Instead, confirm the clock: drop all later results.")
    ] = False,
) -> None:
    """Confirm a sites file that has lost most of its sites, or its public column."""
    from forecaster.cli.warnings import warn_of_some
    from forecaster.nightly.clock import trust_clock
    from forecaster.service.edits import Edits
    from forecaster.settings.setup import load_setup
    from forecaster.store import folder
    from forecaster.store.runs import RunKind

    edits = Edits(config, data_dir)
    if take_over:
        folder.take_over(config, load_setup(config), edits.data_dir)
    edits.refuse_others_folder()
    if clock:
        setup, now = edits.load_or_last_valid(), datetime.now(UTC)
        store = folder.DataFolder.claimed(config, setup, data_dir, RunKind.LIVE)
        with store.writing() as engine, engine.begin() as connection:
            trust_clock(connection, setup, now)
        print(f"Accepted that it is {now:%Y-%m-%d %H:%M} UTC.")
        return
    setup = edits.accept()
    warn_of_some(setup.faults)
    public = sum(site.public for site in setup.sites)
    accepted = setup.config.sites or config
    print(f"Accepted {accepted}. Sites: {len(setup.sites):,}. Public: {public:,}.")
    if not edits.withdraw_sites():
        raise typer.Exit(1)
