"""After harvest: what was said of each field, beside what happened."""
