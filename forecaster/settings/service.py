"""The `[service]` table of the config."""

from forecaster.settings.section import Section


class ServiceSettings(Section):
    host: str = "127.0.0.1"
