"""The rule of a disease whose scores add up, put into words from its file."""

from forecaster.diseases.display import Passage
from forecaster.models.daily_sums import SumFile
from forecaster.models.day_rules import HoursTable, HumidDays, Row, TemperatureCurve


def span_in_words(file: SumFile) -> str:
    if days := file.sum.days:
        span = f"over the last {days} days" if days > 1 else "of the latest day"
    else:
        span = f"since {'emergence' if file.season.from_emergence else 'the season began'}"
    return span + ", or since the last spray" * file.sum.restart_after_spray


def rule_passages(file: SumFile) -> list[Passage]:
    rule = file.rule
    day = "a calendar day" if rule.day == "calendar" else "from noon to noon"
    text = f"The value is the {file.measure} {span_in_words(file)}. A day is {day}."
    equations: list[str] = []
    terms = None
    match rule:
        case HoursTable():
            text += (
                f" Count its hours {_humid(rule)}, and take their mean temperature. That row "
                "gives the fewest hours that score 1, 2, 3 and so on. Outside the rows a day "
                "scores 0."
            )
            unit = "°C" if rule.temperature == "C" else "°F"
            terms = {f"{_span(r)} {unit}": ", ".join(map(str, r.hours)) for r in rule.rows}
        case TemperatureCurve():
            text += " L and H are its lowest and highest temperature, in °C."
            equations = _curve(rule)
        case HumidDays():
            text += (
                f" A day scores 1 if it is the last of {rule.days_running} in a row that each had "
                f"a lowest temperature of {rule.minimum_at_least:g} °C or more, and at least "
                f"{rule.hours} hours {_humid(rule)}."
            )
    weekly = [f"From {step.at_least:g}: {step.text}" for step in file.sum.weekly_advice]
    later = Passage(text="Once it is high, the last 7 days' scores say what next.", points=weekly)
    method = Passage(heading="The model", text=text, equations=equations, terms=terms)
    return [method, later] if weekly else [method]


def _humid(rule: HoursTable | HumidDays) -> str:
    humid = f"with a relative humidity of {rule.rh_at_least:g}% or more"
    return f"with wet leaves or, without a sensor, {humid}" if rule.wetness_sensor else humid


def _span(row: Row) -> str:
    if row.at_least is not None and row.at_least == row.at_most:
        return f"{row.at_least:g}"
    start = f"{row.at_least:g}" if row.above is None else f"Over {row.above:g}"
    return f"{start} to " + (f"{row.at_most:g}" if row.below is None else f"under {row.below:g}")


def _curve(rule: TemperatureCurve) -> list[str]:
    steps = len(rule.weights) - 1

    def temperature(step: int) -> str:
        parts = [f"{n} {end}".removeprefix("1 ") for n, end in ((steps - step, "L"), (step, "H"))]
        return "L" if step == 0 else "H" if step == steps else f"({' + '.join(parts)}) / {steps}"

    mean = " + ".join(f"{w:g} P({temperature(step)})" for step, w in enumerate(rule.weights))
    sides = (rule.lowest, rule.best), (rule.best, rule.highest)
    return [
        f"score = [{mean}] / {sum(rule.weights):g}",
        *(
            f"P(T) = {rule.top:g} (1 - (T - {rule.best:g})^2 / {(end - start) ** 2:g}) "
            f"from {start:g} to {end:g}"
            for start, end in sides
        ),
        "P(T) = 0 otherwise",
    ]
