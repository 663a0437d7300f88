"""Put a PMLB or OpenML dataset in its cache, or check the copy that is there."""

import argparse
import json

from tuneworth.core.errors import exit_on_user_error
from tuneworth.data.downloads import download

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--dataset", type=json.loads, required=True)
args = parser.parse_args()

with exit_on_user_error():
    download(args.dataset)
