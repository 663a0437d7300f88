"""This package turns the tuning study's statistics into the report's tables, figures and text."""
