"""From feeds and files into the store, and from the store to the models."""
