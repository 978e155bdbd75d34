"""`at`: the risk at a field that is on no list."""

import logging
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.options import DEFAULT_CONFIG, ConfigFile, DataDir, FieldSettings, parse_as_of
from forecaster.errors import InputError

if TYPE_CHECKING:
    from forecaster.settings.setup import Setup

log = logging.getLogger(__name__)
commands = typer.Typer()


# A southern latitude starts with a minus, and is no option.
@commands.command(context_settings={"ignore_unknown_options": True})
def at(
    place: Annotated[list[str], typer.Argument(help='Such as "Casselton, ND" or 46.92,-96.81.')],
    settings: FieldSettings = None,
    disease: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="Only this one. Default: those of the crop. Repeatable."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
    as_of: Annotated[
        str | None, typer.Option(metavar="WHEN", help="A past night, as for `run`.")
    ] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
) -> None:
    """Today's risk at any place, from the grid or else the nearest working station."""
    from dataclasses import replace

    from forecaster.cli.output import data_output
    from forecaster.cli.warnings import warn_and_fail
    from forecaster.nightly.place import StoredGrid, seen_at, site_at
    from forecaster.nightly.place_search import risk_at_place
    from forecaster.places.lookup import find_place
    from forecaster.publish.encoding import to_json
    from forecaster.publish.place import edition_for, place_file, place_lines
    from forecaster.store.folder import DataFolder
    from forecaster.tables import parse_column_options

    if unknown := [word for word in place if word.startswith("--")]:
        raise InputError(f"No such option: {unknown[0]}")
    then = None if as_of is None else parse_as_of(as_of)
    setup = _setup(config, disease or [])
    folder = DataFolder.of(setup.config, data_dir or (setup.config.replay_dir if then else None))
    grid = StoredGrid.last_run(setup.config, folder)
    found = find_place(" ".join(place), grid.covers if grid else None)
    stated = parse_column_options(settings, "--set")
    where = found.label, found.latitude, found.longitude
    stage = stated.pop("stage", None)
    site = site_at(*where, stated, setup.diseases, setup.config.varieties)
    if stage:
        site = seen_at(site, stage, then or (grid.now if grid else datetime.now(UTC)))
    setup = replace(setup, diseases=[each for each in setup.diseases if each.about.fits(site)])
    answer, faults = risk_at_place(setup, folder, site, then)

    edition = edition_for(setup, answer.kind, answer.as_of)
    if as_json:
        content = to_json(place_file(edition, answer.detail, answer.credits))
        print(content.decode(), file=data_output())
    else:
        print(*place_lines(edition, answer.detail.summary, answer.credits), sep="\n")
    if found.kind == "county":
        log.info("That is for the middle of the county. A field's coordinates are surer.")
    if not (site.crop or as_json):
        log.info("For another crop, add --set crop=potato. Its dates go in the same way.")
    warn_and_fail(faults)


def _setup(path: Path, keys: list[str]) -> "Setup":
    """The office's, with all that it could score or else those named. No config is needed."""
    from dataclasses import replace

    from forecaster.settings.config import Config
    from forecaster.settings.diseases import chosen_diseases, load_diseases
    from forecaster.settings.setup import Setup, load_setup

    if path.exists() or path != DEFAULT_CONFIG:
        setup = load_setup(path)
    else:
        setup = Setup(Path(), Config(sites=Path()), (), ())
    problems: list[str] = []
    config = setup.config.model_copy(update={"diseases": tuple(keys)}) if keys else setup.config
    known = load_diseases(path, config, problems)
    diseases = chosen_diseases(Path("--disease") if keys else path, config, known, problems)
    if problems:
        raise InputError(*(text.replace("--disease: diseases:", "--disease:") for text in problems))
    return replace(setup, diseases=diseases)
