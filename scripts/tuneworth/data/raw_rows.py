"""A dataset's coding as a scikit-learn transformer, so that a saved model takes raw rows.

Every step is a library's class or callable: the pickle loads without this package.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import attrgetter, itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.data import spellings
from tuneworth.data.dataset import Dataset
from tuneworth.data.summary import Column
from tuneworth.data.targets import TRUTH

Steps = list[Callable[[Any], Any]]
UNSEEN = -1.0  # no level's position, so the encoder treats it as unknown
TRUTHS = TRUTH | {"1": 1, "1.0": 1, "0": 0, "0.0": 0}
_AS_TEXT: Steps = [
    methodcaller("astype", "str"),
    *(attrgetter("str"), methodcaller("normalize", "NFC")),
    *(attrgetter("str"), methodcaller("translate", spellings.FULL_WIDTH)),
    *(attrgetter("str"), methodcaller("strip")),
]
_NARROWED = {
    chr(wide): chr(code)
    for wide, code in spellings.FULL_WIDTH.items()
    if chr(code) in "0123456789.,+-%"
}


def raw_rows_step(dataset: Dataset) -> Pipeline:
    """A fitted step from a DataFrame with the source's column names to rows like `dataset.X`.

    Other columns, the target among them, are ignored, and the order does not matter.
    """
    tidiers = (str, partial(unicodedata.normalize, "NFC"), str.strip)
    names = chain([methodcaller("rename", columns=tidier) for tidier in tidiers])
    columns = FeatureUnion(
        [
            (f"column{position}", chain(_column_steps(column)))
            for position, column in enumerate(dataset.columns)
        ]
    )
    example = pd.DataFrame({column.name: [np.nan] for column in dataset.columns})
    return Pipeline([("names", names), ("columns", columns)]).fit(example)


def chain(steps: Steps) -> Pipeline:
    return make_pipeline(*map(FunctionTransformer, steps))


def _column_steps(column: Column) -> Steps:
    if column.kind == "date":
        steps = _date_steps(column)
    elif column.boolean:
        steps = [*_AS_TEXT, attrgetter("str"), methodcaller("lower"), methodcaller("map", TRUTHS)]
    elif column.kind == "number":
        steps = _number_steps(column)
    elif column.decimal:
        codes = {level: code for code, level in enumerate(column.levels)}
        steps = [*_number_steps(column), _look_up(codes)]
    else:
        steps = [*_AS_TEXT, _look_up(text_codes(column))]
    if column.duration:
        steps = [pd.to_timedelta, methodcaller("div", spellings.ONE_DAY), *steps]
    as_matrix = [methodcaller("to_numpy", float, na_value=np.nan), methodcaller("reshape", -1, 1)]
    return [itemgetter(column.name), *steps, *as_matrix]


def _number_steps(column: Column) -> Steps:
    """Rewrites touch only text, so numbers that pandas has read pass as they are."""
    mark = column.decimal or "."
    rewrites = [
        (r"^\s+|\s+$", ""),
        *spellings.NUMBER_REWRITES,
        (f"^(?!{spellings.number_pattern(mark)}$).*", ""),
        (re.escape(spellings.THOUSANDS[mark]), ""),
        (",", "."),
    ]
    missing = pd.to_numeric(pd.Series(column.missing), "coerce").dropna().tolist()
    return [
        methodcaller("replace", _NARROWED, regex=True),
        *(methodcaller("replace", old, new, regex=True) for old, new in rewrites),
        partial(pd.to_numeric, errors="coerce"),
        methodcaller("astype", float),
        methodcaller("replace", missing, np.nan),
        *([] if column.misread_below is None else _thousands_steps(column.misread_below)),
    ]


def _thousands_steps(limit: float) -> Steps:
    """The study read 1.100 as 1100. A caller's pandas.read_csv will have made it 1.1."""
    is_misread = f"(abs(x) < 1000) & ((x % 1 != 0) | (abs(x) < {limit}))"
    restore = methodcaller("eval", f"x + 999 * x * ({is_misread})", engine="python")
    return [methodcaller("to_frame", "x"), restore, methodcaller("round", 6)]


def _date_steps(column: Column) -> Steps:
    order = spellings.month_first(column.day_first)
    return [
        *_AS_TEXT,
        methodcaller("replace", column.missing, ""),
        methodcaller("replace", f"^(?!{spellings.DATE}$).*", "", regex=True),
        methodcaller("replace", spellings.DAY_AND_MONTH, order, regex=True),
        methodcaller("replace", *spellings.TIME_OF_DAY, regex=True),
        partial(pd.to_datetime, **spellings.DATE_PARSING),
        methodcaller("sub", spellings.EPOCH),
        methodcaller("div", spellings.ONE_DAY),
    ]


def text_codes(column: Column) -> dict[Any, float]:
    """With the spellings that a level takes when pandas reads it as a number or a boolean."""
    codes: dict[Any, float] = {level: code for code, level in enumerate(column.levels)}
    aliases = {}
    for level, code in codes.items():
        with suppress(ValueError):
            aliases[str(float(level))] = code
            aliases[str(int(level))] = code
        if level.lower() in ("true", "false"):
            aliases[level.title()] = code
    missing = [*spellings.MISSING, *column.missing]
    return aliases | codes | dict.fromkeys(missing, np.nan)


def _look_up(codes: dict[Any, Any]) -> Callable[[Any], Any]:
    return methodcaller("map", defaultdict(partial(float, UNSEEN), codes), na_action="ignore")
