"""Where a disease's model was made, and where else it is given."""

from typing import Annotated

from pydantic import AfterValidator, Field

from forecaster.disk.toml_file import FileTable
from forecaster.weather.countries import country_codes


def _country(code: str) -> str:
    if code.upper() not in country_codes():
        raise ValueError(f"{code!r} is not a country's two-letter code, such as US or GB")
    return code.upper()


Countries = tuple[Annotated[str, AfterValidator(_country)], ...]


class Region(FileTable):
    """With no `countries`, the model is at home anywhere."""

    text: str = Field("", max_length=300)
    countries: Countries = ()
    also_elsewhere: bool = False
    """It is given in other countries too, as untested there."""
    not_in: Countries = ()

    @property
    def description(self) -> str:
        return self.text or ", ".join(self.countries) or "anywhere"

    @property
    def is_everywhere(self) -> bool:
        return (self.also_elsewhere or not self.countries) and not self.not_in

    def takes(self, country: str | None) -> bool:
        """Whether a field in this country gets the disease. None is at sea."""
        return country not in self.not_in and (self.also_elsewhere or self.is_home(country))

    def is_home(self, country: str | None) -> bool:
        return not self.countries or country in self.countries

    def widened(self) -> "Region":
        """For a disease that an office has asked for by name."""
        return self.model_copy(update={"also_elsewhere": True, "not_in": ()})
