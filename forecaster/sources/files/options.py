"""What a user may state about a weather file, where the file itself does not say."""

from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict


class FileOptions(BaseModel):
    """The config's `[files."PATH"]` table, and the options of the weather commands."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    timezone: str | None = None
    """The clock of times that carry no offset: America/Chicago, or UTC-6 for a fixed one."""
    columns: dict[str, str] = {}
    """The file's name for each of our columns, such as {"temp": "AirT_2m"}."""
    units: dict[str, str] = {}
    """Such as {"temp": "F", "rain": "in"}."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    station: str | None = None
    """The station to read from a file that holds several."""

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None
