"""From weather to what each site shows today. Pure functions."""
