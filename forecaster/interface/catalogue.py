"""The diseases that can be asked for."""

from pathlib import Path

from forecaster.diseases.daily import DailyDisease
from forecaster.diseases.kinds import SHIPPED_FILES, load_disease, shipped_diseases
from forecaster.diseases.protocol import Disease
from forecaster.disk.toml_file import read_toml
from forecaster.errors import InputError
from forecaster.weather.wetness import WetnessRule


def known_diseases(config: Path | None) -> tuple[list[Disease], WetnessRule]:
    """The shipped ones; or an office's, with its own models, cut-points and wetness rule."""
    if config is None:
        return shipped_diseases(WetnessRule()), WetnessRule()
    # Imported only now: the settings bring the database with them.
    from forecaster.settings.config import load_config
    from forecaster.settings.diseases import load_diseases

    settings = load_config(config)
    problems: list[str] = []
    diseases = load_diseases(config, settings, problems)
    if problems:
        raise InputError(*problems)
    return diseases, settings.wetness


def table_of_varieties(config: Path | None) -> Path | None:
    if config is None:
        return None
    from forecaster.settings.config import load_config

    return load_config(config).varieties


def find_disease(name: str, config: Path | None) -> Disease:
    """By its key, or from its TOML file."""
    if config is None and (file := SHIPPED_FILES.get(name)):
        return load_disease(file, WetnessRule())
    diseases, wetness = known_diseases(config)
    if name.lower().endswith(".toml"):
        return load_disease(Path(name), wetness)
    by_key = {disease.about.key: disease for disease in diseases}
    if (disease := by_key.get(name.strip().lower())) is None:
        raise InputError(f"{name!r} is not one of {', '.join(by_key)}, or a disease's .toml file")
    return disease


def file_text(disease: Disease) -> str:
    if not (isinstance(disease, DailyDisease) and disease.path):
        raise InputError(f"{disease.about.name} is a fitted model, and has no TOML file")
    return read_toml(disease.path)[0]


def describe_diseases(config: Path | None) -> list[dict[str, str]]:
    return [
        {
            "key": about.key,
            "name": about.title,
            "crop": about.crop,
            "measure": about.measure.key,
            "region": about.region.description,
            "source": about.source or "Not given.",
            "record": about.record,
        }
        for about in (disease.about for disease in known_diseases(config)[0])
    ]
