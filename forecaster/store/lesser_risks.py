"""Keeping a backfill's rows that knew more of a field than a later backfill does."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Any

import orjson
from sqlalchemy import Connection, select

from forecaster.diseases.protocol import Disease
from forecaster.diseases.risk import StoredRisk
from forecaster.models.levels import Level
from forecaster.risk.results import DatedRisks
from forecaster.store.risk_details import load_details
from forecaster.store.risks import in_parts, risks

_LEVELS = {level.label: level for level in Level}


def without_lesser_risks(
    connection: Connection, diseases: Sequence[Disease], by_site: Sequence[DatedRisks]
) -> list[DatedRisks]:
    """Less each risk that would replace one made with the field's own dates."""
    knows_less = {disease.about.key: disease.knows_less for disease in diseases}
    kept = []
    for part in in_parts([own for own in by_site if own.risks]):
        stored = _stored(connection, part)
        for own in part:
            if earlier := stored.get(own.site.id):
                pairs = [
                    (day, risk)
                    for day, risk in zip(own.days, own.risks, strict=True)
                    if not (row := earlier.get((day, key := risk.about.key)))
                    or not knows_less[key](own.site, risk, row)
                ]
                own = own._replace(days=[d for d, _ in pairs], risks=[r for _, r in pairs])
            kept.append(own)
    return kept


def _stored(
    connection: Connection, by_site: Sequence[DatedRisks]
) -> dict[str, dict[tuple[date, str], StoredRisk]]:
    """By site, then by day and disease."""
    c, days = risks.c, [day for own in by_site for day in (own.days[0], own.days[-1])]
    query = select(c.site, c.day, c.disease, c.level, c.value, c.details_id, c.line).where(
        c.site.in_([own.site.id for own in by_site]),
        c.day.between(min(days), max(days)),
        c.hindsight,
    )
    rows = connection.execute(query).all()
    lines = load_details(connection, [row[-2:] for row in rows])

    @cache
    def words_and_facts(line: bytes) -> tuple[str, str, Any]:
        reason, _, version, facts, *_ = orjson.loads(line)
        return reason, version, facts

    found: dict[str, dict[tuple[date, str], StoredRisk]] = defaultdict(dict)
    for (site, day, disease, level, value, _, _), line in zip(rows, lines, strict=True):
        found[site][day, disease] = StoredRisk(day, _LEVELS[level], value, *words_and_facts(line))
    return found
