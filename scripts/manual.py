"""MkDocs hooks: what the built manual has beyond the pages in docs/.

The references of commands and of Python names are made from the code at each build, so they
cannot go stale. Their pages hold only a comment there, which a git host does not show.
"""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from typer import Context
from typer.main import get_command

import forecaster
from forecaster.cli.main import app

ROOT = Path(__file__).parents[1]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8").replace("](docs/", "](")
    licence = (ROOT / "LICENSE").read_text("utf-8")
    files.append(File.generated(config, "CHANGELOG.md", content=changelog))
    files.append(File.generated(config, "LICENSE.md", content=licence))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    if "<!-- commands -->" in markdown:
        commands = _commands_under(Context(get_command(app), info_name="forecaster"))
        markdown = markdown.replace("<!-- commands -->", "\n\n".join(commands))
    if "<!-- python -->" in markdown:
        markdown = markdown.replace("<!-- python -->", "\n\n".join(_python_names()))
    return markdown.replace("](../CHANGELOG.md", "](CHANGELOG.md").replace(
        "](../LICENSE)", "](LICENSE.md)"
    )


def on_page_content(content: str, **_: Any) -> str:
    """The docstrings cite papers as numpydoc does, which Markdown leaves as it is."""
    content = re.sub(r"(\[\d\])_(:(?=:))?", r"\1", content)
    return re.sub(r"\n\.\. (?=\[\d\])", "<br>", content).replace("<p>.. [", "<p>[")


def _commands_under(parent: Any) -> Iterator[str]:
    for name in parent.command.list_commands(parent):
        command = parent.command.get_command(parent, name)
        context = Context(command, parent, info_name=name)
        if hasattr(command, "list_commands"):
            yield from _commands_under(context)
        elif not command.hidden:
            yield f"## {context.command_path.removeprefix('forecaster ')}"
            yield command.help
            usage = " ".join(command.collect_usage_pieces(context))
            yield f"```text\n{context.command_path} {usage}\n```"
            records = filter(None, (each.get_help_record(context) for each in command.params))
            if rows := [f"| {_code(given)} | {_cell(meaning)} |" for given, meaning in records]:
                yield "\n".join(["| Takes | Meaning |", "|---|---|", *rows])


def _cell(text: str) -> str:
    return html.escape(text, quote=False).replace("|", "&#124;")


def _code(text: str) -> str:
    return f"<code>{_cell(text)}</code>"


def _python_names() -> Iterator[str]:
    yield "## forecaster"
    yield from (f"::: forecaster.{name}" for name in forecaster.__all__)
    for module, names in sorted(_imported_in_examples().items()):
        yield f"## {module}"
        yield from (f"::: {module}.{name}" for name in sorted(names))


def _imported_in_examples() -> dict[str, set[str]]:
    """With the names that the text gives in full, such as `forecaster.errors.InputError`."""
    manual = "\n".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    imported = re.findall(r"^from (forecaster[\w.]*) import (\([^)]*|.*)", manual, re.MULTILINE)
    named = re.findall(r"`(forecaster(?:\.\w+)+)\.(\w+)[`(]", manual)
    found: dict[str, set[str]] = {}
    for module, names in imported + named:
        found.setdefault(module, set()).update(re.findall(r"\w+", names))
    return found
