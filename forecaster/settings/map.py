"""The `[map]` table of the config."""

from forecaster.settings.section import Section, WebAddress


class MapSettings(Section):
    tiles: WebAddress | None = None
