"""What the TOML file of every kind of disease has."""

import hashlib
import re
import unicodedata
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from forecaster.crops import Stage, crop_named
from forecaster.disk.toml_file import FileTable, problems_in_file
from forecaster.errors import InputError
from forecaster.models.levels import CutPoints, OneCutPoint
from forecaster.models.region import Region
from forecaster.models.stages import parse_stage

FORMAT = 1
SHIPPED = Path(__file__).with_name("data")
DESCRIPTIVE = {"region", "guide", "advice", "record", "stages"}
"""The tables that say where a model is used and what to make of it, and change no value."""


def _one_line(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


Words = Annotated[str, Field(max_length=80), AfterValidator(_one_line)]
Sentences = Annotated[str, Field(max_length=1500), AfterValidator(_one_line)]


class Guide(FileTable):
    """For whoever walks the field."""

    stages: Sentences = ""
    """When the crop is susceptible."""
    look_for: Sentences = ""
    on_finding: Sentences = ""


class Stages(FileTable):
    """The crop's susceptible stages. A scout's report of one opens the season."""

    first: Words
    last: Words
    days: int = Field(45, ge=1, le=200)
    """About how long the crop takes to pass through them."""

    def of(self, crop: str) -> tuple[Stage, Stage]:
        crops = (crop_named(crop),)
        return parse_stage(self.first, crops), parse_stage(self.last, crops)


class AdviceTable(FileTable):
    low: Sentences = "Scout as usual."
    moderate: Sentences = "Scout the field for symptoms now."
    high: Sentences = "Scout the field for symptoms now."
    brief: Words = "scout now"
    """For a subject or a list, at moderate and high."""
    remind_days: int | None = Field(None, ge=3, le=60)
    """A high is told again after this long, where the last spray would have worn off."""
    mail: bool = True
    """False for a model whose level calls for no action."""


class Record(FileTable):
    """How far a model can be trusted."""

    skill: Sentences = ""
    doubts: tuple[Sentences, ...] = Field((), max_length=20)
    high_in_season: tuple[Sentences, ...] = Field((), max_length=20)
    """How often it was high on real weather."""
    caveat: Words = ""
    """A few words that go beside every level."""


class Levels(FileTable):
    """The values from which a risk is moderate, if it can be, and high."""

    moderate: float | None = None
    high: float = Field(gt=0)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.moderate is not None:
            CutPoints(self.moderate, self.high)
        return self

    @property
    def cut_points(self) -> CutPoints:
        if self.moderate is None:
            return OneCutPoint(self.high, self.high)
        return CutPoints(self.moderate, self.high)


class DiseaseFile(FileTable):
    key: str
    name: Words = Field(min_length=1)
    crop: Words = Field(min_length=1, max_length=40)
    region: Region = Region()
    stages: Stages | None = None
    guide: Guide = Guide()
    advice: AdviceTable = AdviceTable()
    record: Record = Record()

    @field_validator("key")
    @classmethod
    def _can_prefix_feed_properties(cls, key: str) -> str:
        key = key.lower()
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,15}", key):
            raise ValueError(
                f"{key!r} must be up to 16 letters (a to z), digits or _, starting with a letter"
            )
        if key.partition("_")[0] == "fhb":
            raise ValueError("'fhb' is taken by Fusarium head blight")
        return key

    @field_validator("crop")
    @classmethod
    def _as_in_the_sites_file(cls, crop: str) -> str:
        return "maize" if crop.lower() == "corn" else crop.lower()

    @field_validator("stages")
    @classmethod
    def _of_its_crop(cls, stages: Stages | None, info: ValidationInfo) -> Stages | None:
        if stages and "crop" in info.data:
            first, last = stages.of(info.data["crop"])
            if first.first > last.last:
                raise ValueError(f"{first.name} comes after {last.name}")
        return stages

    @cached_property
    def version(self) -> str:
        """A hash of the model, which comments, layout and the descriptive tables do not change."""
        return hashlib.sha256(self.model_dump_json(exclude=DESCRIPTIVE).encode()).hexdigest()[:12]


File = TypeVar("File", bound=DiseaseFile)


def parse_disease_file(kind: type[File], path: Path, text: str, content: dict[str, Any]) -> File:
    problems = []
    version = content.pop("format", None)
    if version is None:
        problems.append(f"{path}: format: missing; a pathogen file starts with `format = {FORMAT}`")
    elif str(version) != str(FORMAT):
        raise InputError(f"{path}: format {version!r} is not {FORMAT}, which this release reads")
    try:
        file = kind.model_validate(content)
    except ValidationError as error:
        problems += problems_in_file(error, kind, path, text)
    if problems:
        raise InputError(*problems)
    return file
