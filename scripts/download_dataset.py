"""Download a PMLB or OpenML dataset into its cache, or verify the copy that is already there."""

import argparse

from tuneworth.core.start_up import as_script
from tuneworth.sources.downloads import download
from tuneworth.sources.settings import PlannedDataset

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--dataset", type=PlannedDataset.model_validate_json, required=True)
args = parser.parse_args()

with as_script():
    download(args.dataset)
