"""Check before any training that each dataset can be split as a study's settings require."""

import argparse
from pathlib import Path

from tuneworth.core.start_up import as_script, extras_hidden
from tuneworth.sources.settings import SplitRequirements
from tuneworth.store.records import write_record

with extras_hidden():
    from tuneworth.sources.checks import check_datasets

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--needs", type=SplitRequirements.model_validate_json, required=True)
parser.add_argument("--summaries", type=Path, nargs="*", required=True)
parser.add_argument("--output", type=Path, required=True)
args = parser.parse_args()

with as_script():
    write_record(args.output, check_datasets(args.summaries, args.needs))
