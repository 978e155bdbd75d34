"""The parts of the site that hold no result: the page, its script and styles, and the outlines."""

import hashlib
import re
from collections.abc import Iterator
from graphlib import TopologicalSorter
from pathlib import Path

from jinja2 import Environment
from xstatic.pkg import leaflet

from forecaster.publish.edition import Edition
from forecaster.publish.encoding import as_script, to_json
from forecaster.weather.land import OUTLINES

CURRENT = "current.js"
"""A few bytes that name the run, which an open page asks for to learn of a newer one."""

_STATIC = Path(__file__).with_name("static")
_LEAFLET = Path(leaflet.BASE_DIR)
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
_SOURCE_MAP = re.compile(rb"//# sourceMappingURL=.*")


def shell_files(edition: Edition, has_surface: bool) -> Iterator[tuple[str, bytes]]:
    styles = [_LEAFLET / "leaflet.css", *sorted((_STATIC / "css").glob("*.css"))]
    assets = {
        "assets/leaflet.js": _SOURCE_MAP.sub(b"", (_LEAFLET / "leaflet.js").read_bytes()),
        "assets/app.js": _joined_modules().encode(),
        "assets/app.css": b"\n".join(path.read_bytes() for path in styles),
        "assets/icon.svg": (_STATIC / "icon.svg").read_bytes(),
    }
    for path in sorted(OUTLINES.glob("*.json")):
        name = f"assets/{path.stem}.js"
        assets[name] = as_script(name, path.read_bytes())
    yield from assets.items()

    page = Environment(autoescape=True).from_string((_STATIC / "index.html").read_text("utf-8"))
    shown = {"edition": edition, "title": edition.setup.config.title, "has_surface": has_surface}
    # The page's own words count too, so that a copy from a cache is known by its release.
    parts = (*assets.values(), page.render(shown).encode())
    release = hashlib.sha256(b"".join(parts)).hexdigest()[:12]
    yield "index.html", page.render(shown, release=release).encode()
    current = {**edition.stamp, "updated": edition.run.started_at, "release": release}
    yield CURRENT, as_script(CURRENT, to_json(current))


def _joined_modules() -> str:
    """Browsers refuse modules in a page opened from disk, so they become one plain script.

    Their top-level names must therefore differ.
    """
    sources = {path.name: path.read_text("utf-8") for path in sorted(_STATIC.glob("js/*.js"))}
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in sources.items()})
    bodies = (_EXPORT.sub("", _IMPORT.sub("", sources[name])) for name in order.static_order())
    return '(() => {\n"use strict";\n' + "\n".join(bodies) + "})();\n"
