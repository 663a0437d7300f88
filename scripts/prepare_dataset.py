"""Read a dataset from its source, and save the arrays and the summary that training uses."""

import argparse

from tuneworth.core.start_up import as_script
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare
from tuneworth.sources.settings import PlannedDataset

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--dataset", type=PlannedDataset.model_validate_json, required=True)
args = parser.parse_args()

with as_script():
    dataset, notes = prepare(args.dataset)
    save_dataset(dataset, args.dataset.folder, notes)
    for warning in notes.warnings:
        print(f"warning: {warning}")
