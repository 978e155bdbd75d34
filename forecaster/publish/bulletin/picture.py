"""The bulletin's map. It is passed on alone and printed in grey, so it explains itself."""

import io
from collections.abc import Sequence
from datetime import date

import numpy as np
from PIL import Image, ImageDraw

from forecaster.models.levels import Level
from forecaster.places.counties import us_counties
from forecaster.places.place import Box
from forecaster.publish.alerts.wording import level_word
from forecaster.publish.bulletin.canvas import FAINT, INK, View, borders, font, land, shaded
from forecaster.publish.bulletin.levels import grid_case, state_of
from forecaster.publish.bulletin.scope import Topic
from forecaster.publish.bulletin.words import DONE, STATES
from forecaster.publish.mail.text import one_line
from forecaster.words import full_date

WIDTH = 1200
"""Twice that of a newsletter's column, for sharp screens and for print."""
MOST_PANELS = 4
_GAP, _LINE = 12, 40
_MOST_NAMED, _CROWD = 15, 300
# Each has its own shape: its corners, its turn and its fill. The most urgent is drawn last.
_MARKS = {
    DONE: (4, 0, "#b9bec6"),
    level_word(Level.LOW): (24, 0, "#ffffff"),
    level_word(Level.NO_DATA): (4, 0, "#ffffff"),
    level_word(Level.MODERATE): (4, 45, "#f2b632"),
    level_word(Level.HIGH): (3, 0, "#8c1710"),
}
_SHADES = {level_word(level): level for level in list(Level)[:0:-1]}
_SHADES["out of season, or not scored"] = Level.OFF_SEASON


def map_picture(topics: Sequence[Topic], day: date, warnings: Sequence[str], whole: bool) -> bytes:
    """A PNG with a panel for each of the most urgent diseases. `whole` takes in all of the grid."""
    topics = ([topic for topic in topics if not topic.is_all_low] or topics)[:MOST_PANELS]
    if (box := _box(topics, whole)) is None:
        return b""
    columns = min(len(topics), 2)
    view = View.around(box, (WIDTH - _GAP * (columns + 1)) // columns)
    under, over = land(view), borders(view, 24 if columns == 1 else 18)
    panels = [_panel(topic, view, under, over) for topic in topics]
    legend, step = _legend(topics), panels[0].height + _GAP
    top = _LINE + _GAP
    bottom = top + step * -(-len(panels) // columns)
    image = Image.new("RGB", (WIDTH, bottom + legend.height), "white")
    title = ". ".join((f"Risk on {full_date(day)}", *map(str.upper, warnings)))
    _write(image, (_GAP, _GAP), title, 28, bold=True)
    for number, panel in enumerate(panels):
        row, column = divmod(number, columns)
        image.paste(panel, (_GAP + column * (panel.width + _GAP), top + row * step))
    image.paste(legend, (0, bottom))
    file = io.BytesIO()
    image.quantize(128, Image.Quantize.FASTOCTREE).save(file, "PNG")
    return file.getvalue()


def _box(topics: Sequence[Topic], whole: bool) -> Box | None:
    sites = {entry.site.id: entry.site for topic in topics for entry in topic.entries}.values()
    points = [(site.longitude, site.latitude) for site in sites]
    grids = [topic.layer.box for topic in topics if topic.layer]
    boxes = [[box.west, box.south, box.east, box.north] for box in grids]
    if not whole and (fips := {area.fips for topic in topics for area in topic.areas} - {""}):
        boxes = [county.box for county in us_counties() if county.fips in fips]
    elif not whole and points:
        boxes = []
    if not (points := points + [(box[n], box[n + 1]) for box in boxes for n in (0, 2)]):
        return None
    east, north = np.array(points).T
    east = east % 360 if np.ptp(east % 360) < np.ptp(east) - 1 else east
    return Box(east.min(), north.min(), east.max(), north.max())


def _panel(topic: Topic, view: View, under: Image.Image, over: Image.Image) -> Image.Image:
    image, caption = under.copy(), ""
    if layer := topic.layer:
        image.alpha_composite(shaded(view.surface(layer.png, layer.box)))
        caption = f"Shading: {grid_case(topic, layer)}"
    image.alpha_composite(over)
    draw = ImageDraw.Draw(image)
    places = view.pixels([(entry.site.latitude, entry.site.longitude) for entry in topic.entries])
    spots = [((x, y), state_of(e), e) for (x, y), e in zip(places, topic.entries, strict=True)]
    radius = int(np.clip(view.size[0] / (3 * max(len(spots), 1) ** 0.5), 6, view.size[0] / 90 + 4))
    # Where marks would cover one another, the most urgent stands for all.
    apart = radius * (3 if len(spots) > _CROWD else 1)
    shown = {
        (x // apart, y // apart): ((x, y), state)
        for (x, y), state, _ in sorted(spots, key=lambda spot: list(_MARKS).index(spot[1]))
    }
    for place, state in sorted(shown.values(), key=lambda spot: list(_MARKS).index(spot[1])):
        _mark(draw, place, radius, state)
    if len(spots) > _CROWD:
        image.alpha_composite(over)
    if len(spots) <= _MOST_NAMED:
        _name_sites(draw, view, [(place, entry.site.name) for place, _, entry in spots], radius)
    draw.rectangle((0, 0, image.width - 1, image.height - 1), outline=FAINT)
    panel = Image.new("RGB", (image.width, image.height + _LINE + 28), "white")
    _write(panel, (0, 6), topic.about.title, 26, bold=True)
    panel.paste(image, (0, _LINE))
    _write(panel, (0, image.height + _LINE + 4), caption, 20)
    return panel


def _mark(draw: ImageDraw.ImageDraw, place: tuple[float, float], radius: int, state: str) -> None:
    corners, turn, fill = _MARKS[state]
    size = radius * {DONE: 0.7, level_word(Level.LOW): 0.7}.get(state, 1)
    draw.regular_polygon((*place, size + 3), corners, turn, "white")
    draw.regular_polygon((*place, size), corners, turn, fill, INK, 1 + (radius > 8))
    if state == level_word(Level.NO_DATA):
        (x, y), arm = place, size * 0.65
        for lean in (arm, -arm):
            draw.line((x - arm, y - lean, x + arm, y + lean), INK, 2)


def _name_sites(
    draw: ImageDraw.ImageDraw,
    view: View,
    sites: Sequence[tuple[tuple[float, float], str]],
    radius: int,
) -> None:
    """A name that would cover a mark or another name, on either side, is left off."""
    taken = [(x - radius, y - radius, x + radius, y + radius) for (x, y), _ in sites]
    face = font(radius + 7)
    for (x, y), name in sites:
        for side, anchor in ((1, "lm"), (-1, "rm")):
            start, text = (x + side * (radius + 5), y), one_line(name, 24)
            left, top, right, bottom = draw.textbbox(start, text, face, anchor)
            clash = any(left < r and w < right and top < b and t < bottom for w, t, r, b in taken)
            if not clash and left > 0 and right < view.size[0]:
                draw.text(start, text, INK, face, anchor, stroke_width=3, stroke_fill="white")
                taken.append((left, top, right, bottom))
                break


def _legend(topics: Sequence[Topic]) -> Image.Image:
    has_sites, has_grid = any(t.entries for t in topics), any(t.layer for t in topics)
    image = Image.new("RGB", (WIDTH, _LINE * (has_sites + has_grid) + _GAP), "white")
    draw = ImageDraw.Draw(image)
    for row, kind in enumerate(["Sites"] * has_sites + ["Shading"] * has_grid):
        y = row * _LINE + _LINE // 2
        draw.text((_GAP, y), kind, INK, font(24, bold=True), "lm")
        for column, word in enumerate(STATES if kind == "Sites" else _SHADES):
            x = 165 + (0, 130, 320, 445, 620)[column]
            if kind == "Sites":
                _mark(draw, (x, y), 15, word)
            else:
                swatch = shaded(Image.new("L", (36, 30), _SHADES[word]))
                image.paste(swatch, (x - 18, y - 15), swatch)
                draw.rectangle((x - 18, y - 15, x + 18, y + 15), outline=FAINT)
            draw.text((x + 26, y), word.capitalize(), INK, font(24), "lm")
    return image


def _write(
    image: Image.Image, place: tuple[int, int], text: str, size: int, bold: bool = False
) -> None:
    """In smaller type if it would not fit."""
    room = image.width - 2 * place[0]
    fitted = min(size, int(size * room / max(font(size, bold).getlength(text), 1)))
    ImageDraw.Draw(image).text(place, text, INK, font(max(fitted, 10), bold))
