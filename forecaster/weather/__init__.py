"""The hourly record and what is derived from it. Pure functions: no files, network or clock."""
