"""What was reported of a field, in a few words."""

from collections.abc import Iterable, Mapping

from forecaster.settings.reports import Report
from forecaster.words import capitalised


def reports_in_words(reports: Iterable[Report], names: Mapping[str, str]) -> str:
    """As in "Wheat: late boot. Sprayed against head blight." `names` are the diseases', by key."""
    parts = []
    for report in reports:
        diseases = " and ".join(sorted(names.get(key, key) for key in report.diseases))
        if report.stage:
            parts.append(f"{report.stage.crop}: {report.stage.name}")
        if report.count:
            parts.append(f"{report.count.flowering:,} of {report.count.heads:,} heads flowering")
        if report.sprayed:
            parts.append(f"sprayed against {diseases}" if diseases else "sprayed")
        if report.rating:
            parts.append(f"{diseases or 'rating'}: {_figures(report)}")
    return " ".join(f"{capitalised(part)}." for part in parts)


def _figures(report: Report) -> str:
    figures = (
        ("severity {:g}%", report.severity),
        ("incidence {:g}%", report.incidence),
        ("DON {:g} ppm", report.don),
    )
    return ", ".join(text.format(value) for text, value in figures if value is not None)
