"""A run between two nights, which is made for the sake of new reports."""

from collections.abc import Sequence

from sqlalchemy import Connection

from forecaster.risk.results import SiteRisk
from forecaster.store.outbox import count_waiting
from forecaster.store.scored_reports import sites_with_new_reports


def results_to_tell(connection: Connection, results: Sequence[SiteRisk]) -> Sequence[SiteRisk]:
    """Those of the reported fields, or every hour's weather could bring mail about the others.

    A digest that still waits is written afresh, and must not lose the others' news.
    """
    if count_waiting(connection):
        return results
    sites = sites_with_new_reports(connection, [result.site for result in results])
    reported = {site.id for site in sites}
    return [result for result in results if result.site.id in reported]
