"""Weather files, in whatever layout a logger or a data portal wrote them.

weather = read_weather(sorted(folder.glob("*.gz")), FileOptions(), ZoneInfo("America/Chicago"))
checked = check(weather.record)
"""

from forecaster.sources.files.options import FileOptions
from forecaster.sources.files.station import FileWeather, read_weather

__all__ = ["FileOptions", "FileWeather", "read_weather"]
