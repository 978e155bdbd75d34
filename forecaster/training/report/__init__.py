"""What `forecaster train` tells its user: a summary, and a self-contained page."""
