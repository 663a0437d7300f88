"""A table that cannot be studied is refused, with the reason."""

import pytest

from customer_tables import CUSTOMERS, with_cell
from sample_tables import read_frame
from split_tables import EARLY, LATE, prepare_planned
from tuneworth.core.errors import UserError


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (CUSTOMERS.assign(Churned="no"), {}, "one class"),
        (CUSTOMERS.head(19), {}, "only 19 rows"),
        (with_cell("spend", 8, "-inf"), {}, "infinite.*row 10"),
        (with_cell("spend", 8, "1e999"), {"target": "spend", "task": "regression"}, "infinite"),
        (
            with_cell("spend", 8, "ten"),
            {"target": "spend", "task": "regression"},
            "'ten' in row 10",
        ),
        (CUSTOMERS, {"task": "regression"}, "task: classification"),
        (CUSTOMERS, {"target": "spend"}, "task: regression"),
        (CUSTOMERS, {"drop": ["citty"]}, "Did you mean 'city'"),
        (CUSTOMERS, {"drop": ["churned"]}, "is the target"),
        (CUSTOMERS, {"group": "churned"}, "is the target"),
        (CUSTOMERS, {"positive": "yess"}, "Did you mean 'yes'"),
        (CUSTOMERS[["Churned"]].assign(same=1), {}, "no column is left"),
    ],
)
def test_refusals(tmp_path, frame, options, message):
    with pytest.raises(UserError, match=message):
        read_frame(frame, tmp_path, **options)


@pytest.mark.parametrize(
    ("test", "entry", "message"),
    [
        (LATE, {"time": "n", "group": "shop"}, "1 of its groups are in the training file too"),
        (None, {"time": "n", "stratify": True}, "`stratify` cannot"),
        (None, {"gap": 3}, "`gap` needs `time`"),
        (None, {"time": "city"}, "needs dates or numbers"),
        (None, {"weight": "x0"}, "0 or above, but column 'x0' has '-0"),
        (None, {"weight": "y"}, "cannot be the `weight`"),
        (EARLY, {}, "is the training file, or a copy"),
        (LATE, {"time": "n", "gap": 5}, "5 are not, first row 2"),
        (LATE, {"group": "shop"}, "1 of its groups are in the training file too, such as '22'"),
        (LATE.drop(columns="x0"), {}, "lacks the column.*'x0'"),
        (LATE.assign(y="moved"), {}, "class 'moved' is not in the training file"),
        (LATE.assign(x0="high"), {}, "'x0' must hold numbers"),
    ],
)
def test_what_makes_no_sense_is_refused(tmp_path, test, entry, message):
    with pytest.raises(UserError, match=message):
        prepare_planned(tmp_path, EARLY, test, "classification", **entry)
