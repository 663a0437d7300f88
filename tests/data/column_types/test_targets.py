"""The classes are sorted, and the positive one is the named or the rarer class."""

import pytest

from customer_tables import CUSTOMERS
from sample_tables import read_frame


@pytest.mark.parametrize(
    ("cycle", "options", "labels", "positive"),
    [
        (["a", "b", "b", "b"], {}, ["a", "b"], 0),
        (["a", "b", "b", "b"], {"positive": "B"}, ["a", "b"], 1),
        (["Yes", "Yes", "yes", "No"], {"positive": True}, ["No", "Yes"], 1),
        (["TRUE", "true", "True", "False"], {}, [False, True], 0),
        (["1.0", "1", "1", "0"], {"positive": 1}, [0, 1], 1),
        (["+", "-", "-", "-"], {}, ["+", "-"], 0),
        (["None", "Mild", "Severe", "None"], {}, ["Mild", "None", "Severe"], None),
    ],
)
def test_labels_and_the_positive_class(tmp_path, cycle, options, labels, positive):
    dataset, _ = read_frame(CUSTOMERS.assign(Churned=cycle * 50), tmp_path, **options)
    assert (repr(dataset.labels), dataset.positive, len(dataset.y)) == (repr(labels), positive, 200)
