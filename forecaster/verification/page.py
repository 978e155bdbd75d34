"""The season's page, which needs no network."""

from forecaster.models.levels import Level
from forecaster.publish.alerts.wording import level_word
from forecaster.training.labels import Unfit
from forecaster.training.report.templating import report_templates
from forecaster.training.report.wording import figure
from forecaster.verification import charts, wording
from forecaster.verification.findings import Findings
from forecaster.verification.forecast_error import HUMID_FROM_PCT
from forecaster.verification.hindsight import horizons_in_time
from forecaster.verification.said import baseline_level
from forecaster.verification.season import Result
from forecaster.words import counted

# The table has them all.
MOST_LISTED = 100


def page_of(findings: Findings, table_name: str) -> str:
    templates = report_templates("forecaster.verification")
    templates.filters.update(figure=figure, level=_in_words, counted=counted)
    order = [Result.MISS, Result.FALSE_ALARM, Result.HIT, Result.CORRECT_LOW]
    listed = [record for result in order for record in findings.counted if record.result is result]
    return templates.get_template("season.html").render(
        findings=findings,
        season=findings.season,
        table_name=table_name,
        days_after=horizons_in_time(findings.season.parameters.model)[-1].days,
        listed=listed[:MOST_LISTED],
        charts=charts,
        wording=wording,
        baseline_level=baseline_level,
        results=list(Result),
        Level=Level,
        Unfit=Unfit,
        HUMID_FROM_PCT=HUMID_FROM_PCT,
    )


def _in_words(level: Level | None) -> str:
    return "nothing" if level is None else level_word(level)
