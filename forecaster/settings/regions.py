"""The regions of a site, which may be several, such as a state and a county."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from forecaster.places.gazetteer import places_keyed
from forecaster.places.names import key_of
from forecaster.risk.site import Site, split_regions
from forecaster.sources.regions import US_STATES
from forecaster.tables.kinds import NO_VALUE
from forecaster.tables.names import words_of


@lru_cache(maxsize=4096)
def region_cell(region: str | None, state: str | None, county: str | None) -> str:
    """A county is named with its state, as in "Cass, ND", since Minnesota has a Cass too."""
    state, county = (None if (c or "").casefold() in NO_VALUE else c for c in (state, county))
    if state and (code := "".join(words_of(state)).upper()) in US_STATES:
        state = code
    if not (state or county):
        return region or ""
    if county and state and not county.casefold().endswith(f", {state.casefold()}"):
        county = f"{county}, {state}"
    names = [state, county, *split_regions(region or "")]
    return "; ".join({name.casefold(): name for name in names if name}.values())


def region_names(sites: Sequence[Site]) -> dict[str, str]:
    """Each as the sites file spells it, by its case-folded name."""
    distinct = {site.region: site for site in sites}.values()
    return {name.casefold(): name for site in distinct for name in site.regions}


def counties_confused(sites: Sequence[Site]) -> list[str]:
    """Warnings of a region with private sites that is a county in each of two states."""
    states_of: dict[str, set[str]] = defaultdict(set)
    guarded = set()
    for site in {(site.region, site.public): site for site in sites if ";" in site.region}.values():
        states = US_STATES.intersection(site.regions)
        for name in set(site.regions) - states:
            states_of[name] |= states
            guarded |= set() if site.public else {name}
    warnings = []
    for name in sorted(name for name in guarded if len(states_of[name]) > 1):
        counties = places_keyed(key_of(name).removesuffix("county") + "county")
        if len(both := sorted(states_of[name] & {county.region for county in counties})) > 1:
            warnings.append(
                f"the region {name} is a county of {' and '.join(both)}, and its subscribers hear "
                f"of the private sites of each; write '{name}, {both[0]}' to tell them apart"
            )
    return warnings
