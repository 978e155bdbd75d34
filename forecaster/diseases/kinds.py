"""The kinds of model that a disease's file can name, and reading such files."""

from functools import cache
from pathlib import Path

from forecaster.diseases.daily import DailyDisease
from forecaster.diseases.daily_sums import DailySums
from forecaster.diseases.head_blight import HeadBlight, Parameters
from forecaster.diseases.logistic import Logistic
from forecaster.diseases.protocol import Disease
from forecaster.diseases.weibull import WeibullInfection
from forecaster.disk.toml_file import read_toml
from forecaster.errors import InputError
from forecaster.models.daily_sums import DAILY_SCORES
from forecaster.models.disease_file import SHIPPED, DiseaseFile, parse_disease_file
from forecaster.models.fhb import load_model
from forecaster.models.logistic import LOGISTIC
from forecaster.models.pathogen import WEIBULL
from forecaster.weather.wetness import WetnessRule

KINDS: dict[str, type[DailyDisease]] = {
    WEIBULL: WeibullInfection,
    LOGISTIC: Logistic,
    DAILY_SCORES: DailySums,
}
SHIPPED_FILES = {
    key: SHIPPED / f"{key}.toml"
    for key in (
        *("nlb", "tar_spot", "gray_leaf_spot", "white_mold", "frogeye"),
        *("late_blight", "hutton", "early_blight", "tomcast", "beet_cercospora"),
    )
}


def load_disease(path: Path, wetness: WetnessRule) -> DailyDisease:
    kind, file = (_read_shipped if path.parent == SHIPPED else _read)(path)
    disease = kind(file, wetness)
    disease.path = path
    return disease


def _read(path: Path) -> tuple[type[DailyDisease], DiseaseFile]:
    text, content = read_toml(path)
    name = content.pop("kind", WEIBULL)
    if not isinstance(name, str) or name not in KINDS:
        raise InputError(f"{path}: kind: {name!r} is not one of {', '.join(KINDS)}")
    return KINDS[name], parse_disease_file(KINDS[name].file_type, path, text, content)


_read_shipped = cache(_read)


def shipped_diseases(wetness: WetnessRule, fhb: Parameters | None = None) -> list[Disease]:
    from_files = (load_disease(file, wetness) for file in SHIPPED_FILES.values())
    return [HeadBlight(fhb or Parameters(load_model())), *from_files]


def stored_facts() -> list[str]:
    """The name of every fact that some disease may store."""
    kinds: tuple[type[Disease], ...] = (HeadBlight, *KINDS.values())
    return list(dict.fromkeys(name for kind in kinds for name in kind.stored_facts))
