"""Stored tables, written out for spreadsheets."""
