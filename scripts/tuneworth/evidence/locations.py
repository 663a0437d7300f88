"""This module says where the shipped files lie.

The network study's training reads the shipped grids, so this module is part of its version. It
holds nothing else, so that an edit to the findings or their wording retrains no network.
"""

from pathlib import Path

from tuneworth.core.extensions import SCRIPTS
from tuneworth.store.files import slug

# A wheel holds these files only once, beside its scripts.
FOLDER = SCRIPTS / "tuneworth/evidence/studies"
GRIDS_FOLDER = FOLDER / "networks"


def grid_file(dataset: str) -> Path:
    """Return the path of the CSV file that has a row for each network of a dataset's grid."""
    return GRIDS_FOLDER / f"{slug(dataset)}.csv.xz"
