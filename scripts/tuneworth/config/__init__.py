"""This package reads a config file, and types the settings that all studies share."""
