"""A disease's own page, for the map site and as Markdown."""

from collections.abc import Iterator, Sequence

from forecaster.diseases.about import About
from forecaster.diseases.display import LevelsTable, Passage
from forecaster.diseases.protocol import Disease
from forecaster.diseases.risk import Risk
from forecaster.models.disease_file import Record
from forecaster.words import capitalised


def page_of(disease: Disease, risks: Sequence[Risk] = ()) -> list[Passage]:
    """For a map that shows these risks. Each heading opens a part of it."""
    about, model = disease.about, disease.explain_model()
    said_later = {passage.text for passage in model} - {""}
    levels = [p for p in disease.explain_levels(risks) if p.text not in said_later]
    where = {"Region": _sentence(about.region.description), "Source": about.source or "Not given."}
    return [
        *guide_passages(about),
        Passage(heading="Levels"),
        *levels,
        *model,
        Passage(heading="Where it is from", terms=where),
    ]


def guide_passages(about: About) -> list[Passage]:
    guide = about.guide
    terms = {"Susceptible": guide.stages, "Scored": about.season}
    terms |= {"Look for": guide.look_for, "If found": guide.on_finding}
    given = {term: text for term, text in terms.items() if text}
    return [Passage(heading="In the field", terms=given)] * bool(given)


def record_passages(about: About, record: Record) -> list[Passage]:
    trust = Passage(heading="How far to trust it", text=about.record, points=record.doubts)
    seen = Passage(heading="How often it is high", points=record.high_in_season)
    return [trust, seen] if record.high_in_season else [trust]


def as_markdown(disease: Disease) -> str:
    about = disease.about
    blocks = [f"# {about.title} of {about.crop}", f"Key: `{about.key}`."]
    blocks += [block for passage in page_of(disease) for block in _blocks(passage)]
    return "\n\n".join(blocks) + "\n"


def _blocks(passage: Passage) -> Iterator[str]:
    terms = (passage.terms or {}).items()
    parts = (
        passage.heading and f"## {passage.heading}",
        f"{passage.warning and f'**{passage.warning}** '}{passage.text}",
        "\n".join(f"    {equation}" for equation in passage.equations),
        _table(passage.table) if passage.table else "",
        passage.remark,
        _list(passage.points),
        _list([f"**{term}:** {meaning}" for term, meaning in terms]),
    )
    return filter(None, parts)


def _table(table: LevelsTable) -> str:
    columns = {"Level": ("High", "Moderate", "Low"), **table.columns}
    rows = (columns, ["---"] * len(columns), *zip(*columns.values(), strict=True))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _list(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _sentence(text: str) -> str:
    return capitalised(text) + "." * (not text.endswith("."))
