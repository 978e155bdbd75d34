"""Where weather comes from: one module per service or file format."""
