"""CF NetCDF files, such as ERA5's, as a grid's weather."""
