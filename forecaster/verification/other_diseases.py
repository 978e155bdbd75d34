"""The season of each disease that is scored day by day. None has an agreed epidemic to count."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection

from forecaster.diseases.about import About
from forecaster.models.levels import Level
from forecaster.verification.fields import SeasonField
from forecaster.verification.ratings import Rated, rated
from forecaster.verification.said import WARNING, levels_on


@dataclass(frozen=True, slots=True)
class DiseaseRecord:
    """Its levels are those that nights said."""

    highest: Level | None
    """Up to the day of its rating, if it has one."""
    first_warned: date | None
    days_warned: int
    days_no_data: int
    sprays: Sequence[date]
    level_at_spray: Level | None
    """On the day of the first."""
    rated: Rated


def disease_records(
    connection: Connection, fields: Sequence[SeasonField], known: Sequence[About]
) -> dict[str, dict[str, DiseaseRecord]]:
    """By id and key."""
    records: dict[str, dict[str, DiseaseRecord]] = defaultdict(dict)
    for key in (about.key for about in known):
        hosts = [field for field in fields if _has(field, key)]
        sprays = {field.site.id: field.site.sprayed_against(key) for field in hosts}
        at_spray = levels_on(connection, key, {id_: own[0] for id_, own in sprays.items() if own})
        for field in hosts:
            id_, found = field.site.id, rated(field.site, key)
            said = [days for days in field.levels if days.disease == key and not days.hindsight]
            warned = [days for days in said if days.level >= WARNING]
            in_time = (days.level for days in said if days.first <= (found.day or date.max))
            records[id_][key] = DiseaseRecord(
                highest=max(in_time, default=None),
                first_warned=min((days.first for days in warned), default=None),
                days_warned=sum(days.days for days in warned),
                days_no_data=sum(days.days for days in said if days.level is Level.NO_DATA),
                sprays=sprays[id_],
                level_at_spray=at_spray.get(id_),
                rated=found,
            )
    return records


def _has(field: SeasonField, key: str) -> bool:
    in_season = any(days.disease == key for days in field.levels)
    return in_season or any(key in rating.diseases for rating in field.site.ratings)
