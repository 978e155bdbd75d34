"""`forecaster serve`: the schedule and the web server."""
