"""Sources of gridded weather: one module for each, behind `source.GridSource`."""
