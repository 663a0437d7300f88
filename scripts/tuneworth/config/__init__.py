"""The settings that all studies share, and how a config file becomes typed settings."""
