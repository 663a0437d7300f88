"""This module finds columns whose numbers are in several units or currencies."""

from typing import NamedTuple

import pandas as pd

from tuneworth.data.column_types.cells import CURRENCIES, SAMPLE_ROWS

# This matches a cell such as "88.7 bhp", and captures the unit.
NUMBER_WITH_UNIT = r"^[-+−]?[\d.,' ]*\d ?((?:[^\W\d_]|°)[^\d]*[23]?)$"
_DIGITS = r"[-+−(\d.,'’ )]"
_AMOUNT = rf"^(?=.*\d){_DIGITS}*([{CURRENCIES}]){_DIGITS}*$"
# These follow a number in a code or a rank, such as 12A or 2nd.
_NOT_A_UNIT = r"[A-Z]|st|nd|rd|th"
_MAX_UNITS = 5  # With more different endings, the cells are probably codes or addresses.
_MAX_LEVELS_WITH_UNITS = 10  # So few values, such as "2 weeks" and "3 months", are categories.


class MixedUnits(NamedTuple):
    kind: str  # This is "units" or "currencies".
    examples: pd.Series  # This holds the first cell in each unit or currency.


def find_mixed_units(cells: pd.Series) -> MixedUnits | None:
    """Return a result if most distinct cells are numbers in two or more units or currencies."""
    # With the object dtype, pandas uses Python's regular expressions, whose \w matches any script.
    distinct = cells.dropna().astype("str").drop_duplicates().astype(object)
    sample = distinct.iloc[:: len(distinct) // SAMPLE_ROWS + 1]
    patterns = {"currencies": _AMOUNT}
    if len(distinct) > _MAX_LEVELS_WITH_UNITS:
        patterns["units"] = NUMBER_WITH_UNIT
    for kind, pattern in patterns.items():
        units = sample.str.extract(pattern, expand=False).dropna()
        units = units[~units.str.fullmatch(_NOT_A_UNIT).astype(bool)].str.lower()
        if 2 * len(units) > len(sample) and 1 < units.nunique() <= _MAX_UNITS:
            return MixedUnits(kind, sample[units.drop_duplicates().index])
    return None
