"""The weekly summary, which is made to be republished."""
