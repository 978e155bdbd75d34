"""The page's figures, each as a data URI of an SVG."""

from collections.abc import Sequence
from typing import Any

from matplotlib.ticker import PercentFormatter

from forecaster.training.plots import COLOURS, GUIDE, data_uri, new_figure, percent_axes
from forecaster.training.trials import EPIDEMIC_SEVERITY
from forecaster.verification.forecast_error import ServiceErrors
from forecaster.verification.hindsight import Hindsight
from forecaster.verification.said import Said
from forecaster.verification.season import FieldRecord, Result

_MARKS = {
    Result.HIT: ("o", COLOURS[2]),
    Result.MISS: ("X", COLOURS[1]),
    Result.FALSE_ALARM: ("^", COLOURS[4]),
    Result.CORRECT_LOW: ("s", COLOURS[0]),
}
_LEGEND: dict[str, Any] = {
    "frameon": False,
    "loc": "lower center",
    "bbox_to_anchor": (0.45, 1),
    "fontsize": 9,
}


def _dots(count: int) -> dict[str, Any]:
    return {
        "markersize": 6 if count < 200 else 2.5,
        "alpha": 0.75,
        "markeredgewidth": 0,
        "clip_on": False,
    }


def severity(records: Sequence[FieldRecord]) -> str:
    _, (axes,) = new_figure(1)
    axes.axhline(EPIDEMIC_SEVERITY, color=GUIDE, linewidth=0.8)
    for result, (marker, colour) in _MARKS.items():
        own = [
            (r.said.row.value, r.rated.severity) for r in records if r.said and r.result is result
        ]
        if own:
            dots = _dots(len(records))
            axes.plot(*zip(*own, strict=True), marker, color=colour, label=result.value, **dots)
    axes.set(xlabel="Chance that was said", ylabel="Severity found (%)", xlim=(0, 1))
    axes.set_ylim(0, max(axes.get_ylim()[1], 2 * EPIDEMIC_SEVERITY))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(ncols=4, columnspacing=0.6, handletextpad=0, **_LEGEND)
    return data_uri(axes)


def against_hindsight(pairs: Sequence[tuple[Said, Hindsight]]) -> str:
    axes = percent_axes("Chance on the observed weather", "Chance that was said")
    points = zip(*((hindsight.value, said.row.value) for said, hindsight in pairs), strict=True)
    axes.plot(*points, "o", color=COLOURS[0], **_dots(len(pairs)))
    return data_uri(axes)


def humidity_error(errors: ServiceErrors) -> str:
    _, (axes,) = new_figure(1)
    days = [lead.day for lead in errors.leads]
    axes.axhline(0, color=GUIDE, linewidth=0.8)
    axes.plot(days, [lead.rh_error for lead in errors.leads], "o-", color=COLOURS[0], label="error")
    axes.plot(days, [lead.rh_bias for lead in errors.leads], "s--", color=COLOURS[1], label="bias")
    axes.set(xlabel="Day of the forecast", ylabel="Points of relative humidity", xticks=days)
    axes.legend(ncols=2, **_LEGEND)
    return data_uri(axes)
