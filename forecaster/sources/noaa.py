"""Where NOAA keeps its analyses (URMA, RTMA) and its forecast (NBM). `grids/noaa/` reads them."""

from datetime import datetime
from typing import Annotated, ClassVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from forecaster.sources.feed import BaseAddress, Feed, Seconds

_ON_AWS = "https://noaa-{}-pds.s3.amazonaws.com"
_URMA = _ON_AWS.format("urma") + "/urma2p5.{YYYYMMDD}/urma2p5."
_RTMA = _ON_AWS.format("rtma") + "/rtma2p5.{YYYYMMDD}/rtma2p5."
_NBM = _ON_AWS.format("nbm-grib2") + "/blend.{YYYYMMDD}/{HH}/core/blend."


def _filled(pattern: str, moment: datetime, lead: int) -> str:
    day, hour = f"{moment:%Y%m%d}", f"{moment:%H}"
    return pattern.format(YYYYMMDD=day, HH=hour, YYYYMMDDHH=day + hour, FFF=f"{lead:03}")


def _url_pattern(pattern: str) -> str:
    try:
        times = ("2001-01-01T01", "2001-01-01T02", "2001-01-02T01")
        urls = {_filled(pattern, datetime.fromisoformat(time), 1) for time in times}
    except (LookupError, ValueError, AttributeError, TypeError):
        urls = set()
    if len(urls) < 3 or not pattern.startswith(("http://", "https://")):
        raise ValueError(
            "give a web address with the day and hour in it, as {YYYYMMDD}, {HH} or {YYYYMMDDHH}"
        )
    return pattern


def _with_lead(pattern: str) -> str:
    if "{FFF}" not in pattern:
        raise ValueError("it needs {FFF}, for the hours ahead")
    return pattern


UrlPattern = Annotated[str, AfterValidator(_url_pattern)]


class Noaa(Feed):
    key: ClassVar[str] = "noaa"
    name: ClassVar[str] = "NOAA"
    credit: ClassVar[str] = "Weather derived from NOAA's URMA, RTMA and National Blend of Models"

    url: BaseAddress = ""
    """A mirror, which takes the place of the host in every pattern."""
    urma: UrlPattern = _URMA + "t{HH}z.2dvaranl_ndfd.grb2_wexp"
    urma_rain: UrlPattern = _URMA + "{YYYYMMDDHH}.pcp_01h.wexp.grb2"
    rtma: UrlPattern = _RTMA + "t{HH}z.2dvaranl_ndfd.grb2_wexp"
    rtma_rain: UrlPattern = _RTMA + "{YYYYMMDDHH}.pcp.184.grb2"
    nbm: Annotated[UrlPattern, AfterValidator(_with_lead)] = _NBM + "t{HH}z.core.f{FFF}.co.grib2"
    connections: int = Field(4, ge=1, le=8)
    # An hour's temperature and dew point are 12 MB.
    timeout: float = Field(120.0, gt=0, le=600)
    pause: Seconds = 0.0

    def base_address(self) -> str:
        return self.url or _host(self.urma)

    def address(self, pattern: str, moment: datetime, lead: int = 0) -> str:
        """Of the file for an hour in UTC, or for `lead` hours into the run of that hour."""
        url = _filled(pattern, moment, lead)
        return self.url + url.removeprefix(_host(url)) if self.url else url


def _host(url: str) -> str:
    return "{}://{}".format(*urlsplit(url))
