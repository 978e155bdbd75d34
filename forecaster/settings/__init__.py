"""What the operator writes: the config, the sites and the subscribers."""
