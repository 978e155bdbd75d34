"""What head blight says of itself, with what its levels mean and how often they were right."""

from collections.abc import Sequence

from typing_extensions import TypedDict

from forecaster.crops import BARLEY, DURUM, WHEAT, Resistance
from forecaster.diseases.about import About, Measure, Scale, Spray
from forecaster.diseases.display import INTERVAL, Column, Display, LevelsTable, Passage, WhatIf
from forecaster.diseases.feed_types import Share
from forecaster.diseases.head_blight.facts import Properties, Rate
from forecaster.diseases.head_blight.parameters import Parameters
from forecaster.diseases.head_blight.terms import STAGES, TERMS
from forecaster.diseases.head_blight.wheat import SCORED_BEFORE_FLOWERING
from forecaster.diseases.risk import DECIMALS, Risk
from forecaster.models.baseline import BASELINE_CUT_POINTS
from forecaster.models.disease_file import Guide
from forecaster.models.fhb import FhbModel
from forecaster.models.horizon import Horizon
from forecaster.models.levels import INTERVAL_LEVEL, Level
from forecaster.models.region import Region

_DISPLAY = Display(
    heading="Chance",
    columns=(
        Column("baseline", "Baseline", "measure", saved_as="baseline_probability"),
        Column("forecast_share", "From forecast", "percent"),
    ),
    no_drivers="Nothing stands out from the model's trials.",
    baseline="From humidity and cultivar alone. It has its own cut-points.",
    before_first_day="Dates are scored from a week back",
    what_if=WhatIf(
        "wheat flowers",
        "cultivar",
        "Cultivar class",
        tuple((resistance.value, resistance.description) for resistance in Resistance),
        own="resistance",
    ),
)
_GUIDE = Guide(
    stages="From the start of flowering (Feekes 10.5.1) to the soft dough stage; most at "
    "flowering.",
    look_for="About three weeks after flowering, spikelets or whole heads that are bleached while "
    "the rest are green. In damp weather a salmon-pink crust forms at the edges of the glumes.",
    on_finding="A spray no longer helps. Harvest that field apart, turn up the combine's fan to "
    "blow out the light kernels, and have the grain tested for DON.",
)
_ABROAD = Passage(
    warning="It has no track record to go by outside the US and Canada.",
    text="Its trials were all in the US. Elsewhere it is untested or has tested poorly, as each "
    "site\u2019s level says.",
)
_TERMS = {
    **{term.capitalize(): meaning for term, meaning in TERMS.items()},
    INTERVAL: "How far the chance might be off, given the limited trials and any forecast weather.",
    "Outlook": "The site has no flowering date, or the forecast does not reach it yet, so another "
    "date is scored.",
    "No forecast, weather missing": "The days after flowering could not be used, so the level is "
    "less certain.",
    "Published baseline": "The humidity model of Shah and others (2013, Phytopathology 103:906), "
    f"for comparison. It is moderate from {BASELINE_CUT_POINTS.moderate:.0%} and high from "
    f"{BASELINE_CUT_POINTS.high:.0%}.",
}


class _HorizonFigures(TypedDict):
    days: int
    retrospective: bool
    moderate_from: Share
    high_from: Share
    auc: Share
    epidemic_rate_low: Rate
    epidemic_rate_moderate: Rate
    epidemic_rate_high: Rate


class Figures(TypedDict):
    interval_level: Share
    spray_days: int
    trials: int
    years: tuple[int, ...]
    baseline_moderate_from: Share
    baseline_high_from: Share
    horizons: list[_HorizonFigures]


def describe(parameters: Parameters) -> About:
    trials, horizons = parameters.model.provenance, parameters.horizons
    skill = " and ".join(f"{h.validation.auc:.2f} through day {h.days}" for h in horizons)
    return About(
        "fhb",
        "Fusarium head blight",
        WHEAT,
        Measure("probability", "{} chance of an epidemic", top=1, percent=True, digits=0),
        parameters.model.version,
        days_read=parameters.days_read,
        course_path=("flowering_grid",),
        source=" ".join(trials.sources),
        region=Region(text="the US and Canada" if trials.us_only else "that of its trials"),
        guide=_GUIDE,
        record=f"On unseen years of {trials.trials:,} trials, an AUC of {skill} after flowering.",
        spray=Spray(
            "flowering",
            parameters.spray_days,
            against="head blight",
            when="the wheat is starting to flower",
            notice_days=SCORED_BEFORE_FLOWERING.days,
            weighed_against="the cultivar, the crop's value and the coming weather",
            stages=STAGES,
        ),
        dated_by="flowering",
        figures=Figures(
            interval_level=INTERVAL_LEVEL,
            spray_days=parameters.spray_days,
            trials=trials.trials,
            years=trials.years,
            baseline_moderate_from=BASELINE_CUT_POINTS.moderate,
            baseline_high_from=BASELINE_CUT_POINTS.high,
            horizons=[_figures(horizon) for horizon in horizons],
        ),
        properties=Properties,
        scales=tuple(_scale(horizon) for horizon in horizons),
        display=_DISPLAY,
        terms=TERMS,
        other_crops=(DURUM, BARLEY),
    )


def epidemic_rates(horizon: Horizon) -> tuple[float | None, ...]:
    """How often low, moderate and high were followed by an epidemic."""
    rates = horizon.epidemic_rates(horizon.cut_points).values()
    return tuple(None if rate is None else round(rate, DECIMALS) for rate in rates)


def _scale(horizon: Horizon) -> Scale:
    levels = Level.LOW, Level.MODERATE, Level.HIGH
    record = {
        level.label: (f"{rate * 100:.0f} in 100", f"trials rated {level.label} had an epidemic.")
        for level, rate in zip(levels, epidemic_rates(horizon), strict=True)
        if rate is not None
    }
    return Scale(horizon.cut_points, horizon.days, record)


def _figures(horizon: Horizon) -> _HorizonFigures:
    low, moderate, high = epidemic_rates(horizon)
    return {
        "days": horizon.days,
        "retrospective": horizon.retrospective,
        "moderate_from": horizon.cut_points.moderate,
        "high_from": horizon.cut_points.high,
        "auc": round(horizon.validation.auc, DECIMALS),
        "epidemic_rate_low": low,
        "epidemic_rate_moderate": moderate,
        "epidemic_rate_high": high,
    }


def levels_card(about: About, model: FhbModel, risks: Sequence[Risk]) -> list[Passage]:
    abroad = [bool(risk.place_caveats) for risk in risks]
    quoted = not (abroad and all(abroad))
    first, last = model.provenance.years
    method = (
        "The number is the chance of an epidemic, a severity index of 10% or more, in a field that "
        "is not sprayed. It comes from the weather around flowering, the cultivar class, the type "
        f"of wheat and corn residue. The model learned from {model.provenance.trials:,} trials of "
        f"{first} to {last}."
    ) + " The tables show how it did in years that it had not seen, on observed weather." * quoted
    scales = zip(model.horizons, about.scales, strict=True)
    terms = {"Spray window": about.spray.explanation} if about.spray else {}
    return [
        Passage(text=method),
        *[_ABROAD] * any(abroad),
        *(_track_record(about, horizon, scale, quoted) for horizon, scale in scales),
        Passage(heading="Reading a site\u2019s page", terms=terms | _TERMS),
    ]


def _track_record(about: About, horizon: Horizon, scale: Scale, quoted: bool) -> Passage:
    reach = f"through {horizon.days} days after" if horizon.days else "up to"
    title, remark = f"With weather {reach} flowering", ""
    columns = {about.heading: about.measure.level_ranges(scale.cut_points)}
    if quoted:
        columns["Trials that had an epidemic"] = [
            scale.record.get(level, ["never given"])[0] for level in ("high", "moderate", "low")
        ]
        remark = (
            "Of two trials, one with an epidemic and one without, the first got the higher chance "
            f"{horizon.validation.auc:.0%} of the time (AUC)."
        )
    heading = title + " (too late to act on)" * horizon.retrospective
    return Passage(heading=heading, table=LevelsTable(title, columns), remark=remark)
