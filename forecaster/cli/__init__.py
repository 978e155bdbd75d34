"""The `forecaster` command. Commands import their work lazily, to keep `--help` quick."""
