"""Write a saved model's predictions for a file. `tuneworth predict` calls this; no rule does."""

import argparse
import json
from pathlib import Path

from tuneworth.config.loading import checked
from tuneworth.core.start_up import as_script
from tuneworth.data.predictions import predict_file
from tuneworth.data.settings import DatasetOptions
from tuneworth.store.own_code import make_importable

parser = argparse.ArgumentParser(description=__doc__)
for name in ("model", "path", "output"):
    parser.add_argument(f"--{name}", type=Path, required=True)
parser.add_argument("--options", type=json.loads, required=True)
parser.add_argument("--code-folder", type=Path, action="append", default=[])
args = parser.parse_args()

with as_script():
    for folder in args.code_folder:
        make_importable(folder)
    options = checked(DatasetOptions, args.options)
    print(*predict_file(args.model, args.path, args.output, options), sep="\n")
