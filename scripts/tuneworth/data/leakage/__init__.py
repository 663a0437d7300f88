"""Checks for anything in a table that would make a score too optimistic."""
