"""A table of customers as CSV text, and the dataset that it must become."""

import numpy as np
import pandas as pd

from sample_tables import customers

FRAME = customers()
CSV = FRAME.to_csv(index=False)


def assert_is_the_table(dataset):
    cities = ["Paris, TX", "São Paulo", "Zürich"]
    expected = FRAME.drop(columns="Churned").assign(
        city=FRAME["city"].map({city: code for code, city in enumerate(cities)}),
        joined=(FRAME["joined"] - pd.Timestamp("1970-01-01")).dt.days,
    )
    np.testing.assert_array_equal(dataset.X, expected.to_numpy(float))
    np.testing.assert_array_equal(dataset.y, FRAME["Churned"] == "yes")
    assert [column.name for column in dataset.columns] == list(expected)
    assert dataset.columns[2].levels == cities
    assert dataset.labels == ["no", "yes"]
