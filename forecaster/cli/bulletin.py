"""`bulletin`: the week's summary, for a newsletter."""

import logging
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.options import DEFAULT_CONFIG, ConfigFile, DataDir
from forecaster.errors import InputError

if TYPE_CHECKING:
    from forecaster.publish.bulletin.published import Published
    from forecaster.publish.bulletin.scope import Directory, Scope

log = logging.getLogger(__name__)
commands = typer.Typer()


@commands.command()
def bulletin(
    region: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this region. Default: all. Repeatable."),
    ] = None,
    disease: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="Only this disease, or this crop's. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="For its files. Default: bulletin in the data folder."),
    ] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
) -> None:
    """Print the week's summary from the last run, and write it as HTML, text and a map picture."""
    from forecaster.disk.atomic import replace_file
    from forecaster.publish.bulletin.notes import note_key, notes_that_fit
    from forecaster.publish.bulletin.published import read_published
    from forecaster.publish.bulletin.scope import Directory
    from forecaster.publish.bulletin.writer import BulletinWriter
    from forecaster.settings.setup import load_setup
    from forecaster.store.folder import DataFolder

    setup = load_setup(config)
    folder = DataFolder.last_used(setup.config, data_dir)
    with folder.reading() as engine, engine.connect() as connection:
        published = read_published(setup, folder, connection, datetime.now(UTC))
    directory = Directory(setup)
    scope = _scope(directory, published, region or [], disease or [])
    notes = list(filter(directory.is_public, directory.notes(scope, published.today)))
    shown = notes_that_fit(notes)
    left_out = len(set(map(note_key, notes)) - set(map(note_key, shown)))
    written = BulletinWriter(directory, published).write(scope, shown, left_out)

    out = out or folder.path / "bulletin"
    files = {"bulletin.html": written.html("bulletin.png").encode()}
    files["bulletin.txt"] = written.text().encode()
    if written.picture:
        files["bulletin.png"] = written.picture
    else:
        (out / "bulletin.png").unlink(missing_ok=True)
    for name, content in files.items():
        replace_file(out / name, content, durable=False)
    print(written.text(), end="")
    log.info("Wrote %s in %s.", ", ".join(files), out)


def _scope(
    directory: "Directory", published: "Published", regions: list[str], diseases: list[str]
) -> "Scope":
    from difflib import get_close_matches

    from forecaster.publish.bulletin.scope import Scope
    from forecaster.settings.diseases import diseases_named
    from forecaster.tables.names import quoted
    from forecaster.weather.land import state_codes

    abouts = [disease.about for disease in directory.setup.diseases]
    keys, strange = diseases_named(";".join(diseases), abouts)
    offered = ", ".join(about.key for about in abouts)
    problems = [f"--disease: {quoted(name)} is not a crop or one of {offered}" for name in strange]
    known = {p: p for layer in published.grid.values() for a in layer.areas for p in a.places}
    if directory.setup.config.grid and not published.grid:
        known = {code.casefold(): code for code in state_codes()}
    known |= directory.regions
    names = [name.strip() for given in regions for name in given.split(";")]
    for name in (name for name in names if name.casefold() not in known):
        close = get_close_matches(name.casefold(), known, n=1)
        hint = f"; did you mean {known[close[0]]}?" if close else ""
        problems.append(f"--region: {quoted(name)} is no public site's region{hint}")
    if problems:
        raise InputError(*problems)
    return Scope(frozenset(map(str.casefold, names)), keys)
