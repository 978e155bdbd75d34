"""The grid's risk as static files: images for the map, values for a tap, and a table by county."""
