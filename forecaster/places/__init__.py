"""Towns and counties by name, from a gazetteer in the package."""
