"""This module names an option in the way that the user has to type it."""

from enum import StrEnum


class Interface(StrEnum):
    """The user gives their options as flags of the command, as arguments, or in a config."""

    COMMAND = "command"
    PYTHON = "python"
    CONFIG = "config"

    def option(self, key: str, value: str = "") -> str:
        """Return an option with any value, such as --group none or `group="none"`."""
        if self == Interface.COMMAND:
            return f"--{key.replace('_', '-')} {value}".rstrip()
        if self == Interface.PYTHON:
            return f'`{key}="{value}"`' if value else f"`{key}=`"
        return f"`{key}: {value}`" if value else f"`{key}`"
