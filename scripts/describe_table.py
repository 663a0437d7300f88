"""Print, as JSON, what a file holds. `tuneworth init` calls this; no rule does."""

import argparse
import json
from pathlib import Path

from tuneworth.config.loading import checked
from tuneworth.core.seeds import canonical
from tuneworth.core.start_up import as_script
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.survey import survey

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--path", type=Path, required=True)
parser.add_argument("--options", type=json.loads, required=True)
args = parser.parse_args()

with as_script():
    has_test_file = bool(args.options.pop("test_path", None))
    found = survey(args.path, checked(DatasetOptions, args.options), has_test_file)
    print(canonical(found.as_json()))
