"""Choosing the columns of a weather table."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from forecaster.errors import InputError
from forecaster.sources.files.layout import Layout
from forecaster.sources.files.options import FileOptions, how_to_state
from forecaster.sources.files.report import Report
from forecaster.sources.files.vocabulary import (
    VARIABLE_OF,
    Role,
    recognise,
    stated_unit,
    unit_named,
)
from forecaster.sources.files.zones import zone_in_name
from forecaster.tables.names import key_of, looks_like, quoted
from forecaster.tables.sheet import Sheet
from forecaster.words import some_of

_IN_WORDS = {Role.TEMP: "air temperature", Role.RH: "relative humidity or dew point"}
_USUAL_NAMES = {
    Role.TEMP: ("temp_c", "temperature"),
    Role.RH: ("rh_pct", "humidity"),
    Role.DEW_POINT: ("dew_point_c", "dew_point"),
    Role.RAIN: ("rain_mm", "rain", "rainfall", "precip", "precipitation", "prectot"),
    Role.WET: ("wet", "leaf_wetness", "leaf_wet"),
}
_NAMES_SHOWN = 12


@dataclass(frozen=True)
class Source:
    """A column of the file."""

    position: int
    name: str
    unit: str | None = None
    unit_cell: str = ""


def choose_columns(
    sheet: Sheet, layout: Layout, options: FileOptions, report: Report
) -> dict[Role, Source]:
    """The column for each role that the file has. Raises InputError if one is lacking or unsure."""
    cells = [*layout.unit_row, *[""] * len(sheet.header)]
    sources = [
        Source(p, name, None, cells[p]) for p, name in enumerate(layout.names or sheet.header)
    ]
    chosen = {role: _with_unit(role, sources[p]) for role, p in layout.positions.items()}
    problems = []
    choices = options.choices
    for role, choice in choices.items():
        chosen.pop(role, None)
        if key_of(choice.name) == "none":
            continue
        matches = _named(choice.name, sources)
        if len(matches) == 1:
            chosen[role] = _with_unit(role, matches[0], choice.unit)
        else:
            count = "more than one" if matches else "no"
            problems.append(
                f"has {count} column {quoted(choice.name)} to read {role} from; "
                f"it has {_listed(matches or sources)}"
            )

    taken = {source.position for source in chosen.values()}
    if any(key_of(source.name) == "max" for source in sources):
        taken |= {source.position for source in sources if key_of(source.name) == "min"}
    ranked: dict[Role, dict[int, list[Source]]] = defaultdict(lambda: defaultdict(list))
    for source in sources:
        label = recognise(source.name)
        if label and label.role not in (*chosen, *choices) and source.position not in taken:
            ranked[label.role][label.rank].append(_with_unit(label.role, source))
    for role, ranks in ranked.items():
        rivals = ranks[min(ranks)]
        chosen[role] = _preferred(role, rivals)
        # One quantity in two units, as in LCD files, is no choice at all.
        units = {rival.unit for rival in rivals}
        if role in VARIABLE_OF and len(rivals) > 1 and (None in units or len(units) < len(rivals)):
            problems.append(
                f"{role} could be any of {_listed(rivals)}; "
                f"choose by name or number with {how_to_state('column', 'NAME', role)}"
            )

    problems = problems or _lacking(chosen, sources)
    if problems:
        raise InputError(*(f"{sheet.name}: {problem}" for problem in problems))
    _warn_of_near_misses(sources, {*chosen, *choices}, chosen, report)
    return chosen


def _with_unit(role: Role, source: Source, otherwise: str | None = None) -> Source:
    unit = unit_named(role, source.unit_cell) or stated_unit(role, source.name) or otherwise
    return replace(source, unit=unit)


def _named(name: str, sources: Sequence[Source]) -> list[Source]:
    """By whole name, by number, or by a part of the name such as a sensor's serial number."""
    key = key_of(name)
    return (
        [source for source in sources if source.name == name]
        or [source for source in sources if key and key_of(source.name) == key]
        or [source for source in sources if str(source.position + 1) == name]
        or [source for source in sources if len(key) > 3 and key in key_of(source.name)]
    )


def _preferred(role: Role, rivals: Sequence[Source]) -> Source:
    if role in VARIABLE_OF:
        return rivals[0]
    return next((source for source in rivals if zone_in_name(source.name)), rivals[0])


def _lacking(chosen: dict[Role, Source], sources: Sequence[Source]) -> list[str]:
    lacking = {}
    if not chosen.keys() & {Role.TIME, Role.DATE, Role.YEAR, Role.DAY}:
        lacking[Role.TIME] = "date and time"
    if Role.TEMP not in chosen:
        lacking[Role.TEMP] = _IN_WORDS[Role.TEMP]
    if not chosen.keys() & {Role.RH, Role.DEW_POINT}:
        lacking[Role.RH] = _IN_WORDS[Role.RH]
    problems = [
        f"has no column known to hold {words}; if there is one, name it with "
        + how_to_state("column", "NAME", role)
        for role, words in lacking.items()
    ]
    return [*problems, f"its columns are {_listed(sources)}"] if problems else []


def _warn_of_near_misses(
    sources: Sequence[Source], settled: set[Role], chosen: dict[Role, Source], report: Report
) -> None:
    taken = {source.position for source in chosen.values()}
    for role in (role for role in _USUAL_NAMES if role not in settled):
        for source in (source for source in sources if source.position not in taken):
            name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", source.name)
            if any(
                looks_like(name, n) or (len(n) > 3 and n in name.lower())
                for n in _USUAL_NAMES[role]
            ):
                report.warn(
                    f"the column {quoted(source.name)} was not read; if it holds {role}, say so "
                    f"with {how_to_state('column', 'NAME', role)}"
                )
                break


def _listed(sources: Sequence[Source]) -> str:
    names = [f"{quoted(source.name)} ({source.position + 1})" for source in sources]
    return some_of(names, _NAMES_SHOWN)
