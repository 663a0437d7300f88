"""A dataset that a study cannot split as it needs is refused before any training."""

import pytest

from customer_tables import CUSTOMERS, with_cell
from sample_tables import read_frame
from tuneworth.core.errors import UserError
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.checks import check_datasets
from tuneworth.sources.settings import SplitRequirements


@pytest.mark.parametrize(
    ("frame", "options", "study", "message"),
    [
        (with_cell("Churned", 0, "maybe"), {}, "nn", "'maybe' has one row"),
        (CUSTOMERS, {"group": "city"}, "tuning", "in 4 groups are too few for .*folds: 5"),
        (with_cell("Churned", 0, "maybe"), {"stratify": True}, "tuning", "'maybe' has one row"),
    ],
)
def test_datasets_unfit_for_a_study(tmp_path, frame, options, study, message):
    dataset, notes = read_frame(frame, tmp_path, **options)
    save_dataset(dataset, tmp_path, notes)
    with pytest.raises(UserError, match=message):
        needs = SplitRequirements(study=study, test_size=0.3, folds=5, stratifies=study == "nn")
        check_datasets([tmp_path / "summary.json"], needs)
