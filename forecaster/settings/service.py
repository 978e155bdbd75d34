"""The `[service]` table of the config."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from urllib.parse import quote
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from forecaster.settings.mail import is_this_machine
from forecaster.settings.section import Section

# Airports report shortly before the hour, and the feeds have it a few minutes after.
PULL_MINUTE = 10
_SERVER = r"(?P<host>[a-zA-Z0-9._-]+|\[[0-9a-fA-F:.]+\])(?::(?P<port>[0-9]{1,5}))?"
_ALL_ADDRESSES = "0.0.0.0", "::"


class ServiceSettings(Section):
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    url: str | None = None
    """Where readers reach `serve`, as through a proxy. Mail then links to its forms."""
    run_at: time = time(3)
    timezone: ZoneInfo | None = None
    """Of `run_at`. By default, the zone of most sites."""
    stale_after_hours: float = Field(30, gt=0, le=24 * 366)
    """The age of the last good run at which /health and `status` fail."""

    @field_validator("run_at", mode="before")
    @classmethod
    def _clock_time(cls, value: object) -> time:
        try:
            parsed = time.fromisoformat(str(value).zfill(5))
        except ValueError:
            parsed = None
        if parsed is None or parsed.tzinfo or ":" not in str(value):
            raise ValueError(f'{value!r} is not a local time on the 24-hour clock, such as "03:00"')
        return parsed

    @field_validator("url")
    @classmethod
    def _takes_a_path(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if not (parts := re.fullmatch(rf"https?://{_SERVER}(?P<path>/[^\s?#]*)?", url)):
            # The text is not repeated: it may hold a password.
            raise ValueError(
                "give the address at which readers reach `serve`, such as "
                "https://example.org/risk/, with no login, ? or #"
            )
        path = parts["path"] or ""
        return (
            f"{url.removesuffix(path)}{quote(path.removesuffix('index.html'), '/%').rstrip('/')}/"
        )

    def public_address(self, site_url: str | None) -> str | None:
        """`url`; or `site_url` if that names where `serve` listens, and so is no static host."""
        parts = re.fullmatch(rf"(http://{_SERVER})(/|/index\.html)?", site_url or "")
        if self.url or not parts or int(parts["port"] or 80) != self.port:
            return self.url
        named, own = parts["host"].strip("[]").lower(), self.host.lower()
        is_local = is_this_machine(named) and (is_this_machine(own) or own in _ALL_ADDRESSES)
        return f"{parts[1]}/" if is_local or named == own else None

    def run_time(self, day: date, zone: tzinfo) -> datetime:
        """When the night's run is due, once on every local date.

        A time that daylight saving skips falls an hour later; of a repeated one, the first counts.
        """
        return datetime.combine(day, self.run_at, zone).astimezone(UTC)

    def next_tick(self, after: datetime, zone: tzinfo) -> datetime:
        """The next hourly pull or nightly run."""
        pull = after.astimezone(UTC).replace(minute=PULL_MINUTE, second=0, microsecond=0)
        today = after.astimezone(zone).date()
        nights = (self.run_time(today + timedelta(day), zone) for day in (0, 1))
        return min(tick for tick in (pull, pull + timedelta(hours=1), *nights) if tick > after)

    def last_run_time(self, now: datetime, zone: tzinfo) -> datetime:
        today = now.astimezone(zone).date()
        due = self.run_time(today, zone)
        return due if due <= now else self.run_time(today - timedelta(1), zone)
