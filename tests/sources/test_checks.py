"""A dataset that a study cannot split as it needs is refused before any training."""

import numpy as np
import pytest

from customer_tables import CUSTOMERS, with_cell
from leaky_tables import ROWS, prepared, walk
from sample_tables import read_frame
from tuneworth.core.errors import UserError
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.checks import check_datasets
from tuneworth.sources.settings import SplitRequirements


@pytest.mark.parametrize(
    ("frame", "options", "study", "message"),
    [
        (CUSTOMERS, {"target": "city"}, "nn", "needs two classes, but the target has 3"),
        (CUSTOMERS, {"group": "city"}, "tuning", "in 4 groups are too few for .*folds: 5"),
        (with_cell("Churned", 0, "maybe"), {"stratify": True}, "tuning", "'maybe' has one row"),
    ],
)
def test_datasets_unfit_for_a_study(tmp_path, frame, options, study, message):
    dataset, notes = read_frame(frame, tmp_path, **options)
    save_dataset(dataset, tmp_path, notes)
    with pytest.raises(UserError, match=message):
        needs = SplitRequirements(study=study, test_size=0.3, folds=5, two_classes=study == "nn")
        check_datasets([tmp_path / "summary.json"], needs)


def test_the_network_study_refuses_a_table_that_needs_a_split_by_time(tmp_path):
    frame = walk()
    frame["y"] = np.where(np.sin(np.arange(ROWS) / 9) > frame["a"] / 4, "up", "down")
    summaries = [prepared(tmp_path, frame)[2].folder / "summary.json"]
    needs = SplitRequirements(study="nn", test_size=0.2, two_classes=True, takes_time=False)
    with pytest.raises(UserError, match=r"cannot split by time.*`time: none`"):
        check_datasets(summaries, needs)
