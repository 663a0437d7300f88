"""How people write missing values, numbers and dates.

The patterns mean the same to Python and to Arrow: columns.py applies them to a study's table, and
raw_rows.py builds them into a saved model.
"""

import unicodedata

import pandas as pd

# What pandas.read_csv takes for missing, with "?" and spreadsheets' error values.
MISSING = sorted(
    {
        spelling
        for word in (
            *("", "?", "na", "n/a", "n.a.", "NaN", "-NaN", "NaT", "null", "none", "<NA>", "\\N"),
            *("#N/A", "#NA", "#N/A N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NULL!"),
        )
        for spelling in (word, word.lower(), word.upper(), word.title())
    }
)
# These may be a category's level, but say "nothing" among numbers, dates and booleans.
DASHES = ["-", "--", "–", "—", "."]

# East Asian keyboards type these for ASCII's characters. NFKC would also turn 10² into 102.
FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x3000: 0x20}

NUMBER_REWRITES = [
    ("[\u00a0\u202f\u2009]", " "),
    (" *[$€£¥] *", ""),
    (r"[ '’](\d{3})\b", r"\1"),
    ("[−–]", "-"),
    (r"^\((.*)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (" *%$", "e-2"),
]
THOUSANDS = {".": ",", ",": "."}  # by decimal mark


def number_pattern(decimal: str) -> str:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{THOUSANDS[decimal]}][0-9]{{3}})+)"
    digits = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return f"[-+]?(?:{digits}(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))"


_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:\d{4}|\d\d)"
_DATES = [
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d{4}-\d\d",
    rf"\d\d?[-/]\d\d?[-/]{_YEAR}",
    r"\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d",
    rf"{_DAY}[- ]?{_MONTH},?[- ]?{_YEAR}",
    rf"{_MONTH}[- ](?:{_DAY},? )?\d{{4}}",
]
_CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?: ?[ap]m)?"
DATE = rf"(?i:(?:[a-z]+, )?(?:{'|'.join(_DATES)})(?:[T ,]+\d\d?:\d\d.*)?|{_CLOCK})"
# A time of day on its own falls on the first day of 1970, and so becomes a fraction of a day.
TIME_OF_DAY = (r"^(\d\d?:\d\d)", r"1970-01-01 \1")
DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{2,4})"
EPOCH = pd.Timestamp(0, unit="s", tz="UTC")
ONE_DAY = pd.Timedelta(days=1)
DATE_PARSING = {"format": "mixed", "errors": "coerce", "utc": True}


def one_spelling(text: str) -> str:
    """With each accented letter as one character, and no full-width forms."""
    return unicodedata.normalize("NFC", text).translate(FULL_WIDTH)


def month_first(day_first: bool) -> str:
    """What replaces DAY_AND_MONTH. pandas' own `dayfirst` would also turn ISO dates round."""
    return r"\2/\1/\3" if day_first else r"\1/\2/\3"
