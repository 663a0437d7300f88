"""The command line that every job of the network study shares."""

import argparse
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.libraries import require_unedited_code, require_versions
from tuneworth.core.records import Record, fingerprint, result_path, write_record


def run_job(work: Callable[[Record], Record], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--job", type=json.loads, required=True)
    parser.add_argument("--receipt", type=Path, required=True)
    arguments = parser.parse_args()
    with exit_on_user_error():
        write_record(arguments.receipt, work(arguments.job))


def stamp(place: Record) -> Record:
    """What every record in a planned folder says about how it was made."""
    require_unedited_code()
    require_versions(place["software"]["libraries"])
    work = {"settings": place["settings"], "software": place["software"]}
    return work | {"fingerprint": fingerprint(work)}


def unwritten(places: Iterable[Record]) -> Iterator[tuple[Record, int, Path]]:
    """Each record that is still to make: its place, number and path."""
    for place in places:
        for number in place.get("repeats", [0]):
            path = result_path(Path(place["folder"]), number)
            if not path.exists():
                yield place, number, path
