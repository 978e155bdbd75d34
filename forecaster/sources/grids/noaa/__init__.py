"""NOAA's 2.5 km grid: URMA for the past, RTMA for the newest hours, and NBM for the forecast."""
