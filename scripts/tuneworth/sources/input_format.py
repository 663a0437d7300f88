"""A saved model's input format is stored beside it, so that `predict` reads new rows alike."""

from pathlib import Path

from tuneworth.core.struct import Struct
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import DatasetSummary
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.records import read_record, write_record


class ModelInputFormat(Struct):
    """This holds the summary and the reading options of a saved model's training table."""

    table: DatasetSummary
    options: DatasetOptions

    @staticmethod
    def path_beside(model: Path) -> Path:
        return model.with_suffix(".reading.json")


def save_input_format(dataset: PlannedDataset, model: Path) -> None:
    """Write the input format of the model that is saved at this path."""
    given = dataset.identity.given()
    options = DatasetOptions(
        **{key: value for key, value in given.items() if key in DatasetOptions.known_keys()}
    )
    table = read_record(dataset.folder / "summary.json", DatasetSummary)
    write_record(
        ModelInputFormat.path_beside(model), ModelInputFormat(table=table, options=options)
    )
