"""This package turns the network study's results into the report's tables, figures and text."""
