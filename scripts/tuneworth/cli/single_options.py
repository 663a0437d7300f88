"""These actions refuse a repeated option, of which argparse would keep only the last value."""

import argparse
from typing import Any


class StoreOnce(argparse.Action):
    """Store an option's value, and refuse a second one."""

    _is_given = False

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        if self._is_given:
            takes_list = self.nargs in ("+", "*")
            remedy = "List all its values after it." if takes_list else "It takes one value."
            parser.error(f"{'/'.join(self.option_strings)} is given more than once. {remedy}")
        self._is_given = True
        setattr(namespace, self.dest, values)


class YesOrNoOnce(StoreOnce, argparse.BooleanOptionalAction):
    """Store True for --NAME or False for --no-NAME, and refuse a second of either."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        super().__call__(parser, namespace, option_string == self.option_strings[0])
