"""From any source to a Dataset that is fit to study, with the notes for its summary."""

from typing import Any

from tuneworth.core.errors import UserError
from tuneworth.data.benchmarks import read_benchmark
from tuneworth.data.dataset import Dataset
from tuneworth.data.downloads import download_pmlb


def prepare(spec: dict[str, Any]) -> tuple[Dataset, dict[str, Any]]:
    """`spec` is a PlannedDataset's."""
    if spec["kind"] == "pmlb":
        download_pmlb(spec)  # or else pmlb would fetch a missing file itself, unpinned
    try:
        dataset, notes = read_benchmark(spec)
    except UserError as error:
        raise UserError(f"dataset {spec['name']!r}: {error}") from error
    return dataset, {"name": spec["name"], "checksum": spec["checksum"], "warnings": []} | notes
