"""A saved model's input format is stored beside it, so that `predict` reads new rows alike."""

from pathlib import Path

from tuneworth.core.struct import Struct
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import DatasetSummary
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.records import read_record, write_record


class ModelInputFormat(Struct):
    """It lies beside a saved model, and says how to read new rows as the model's own were read."""

    table: DatasetSummary
    options: DatasetOptions

    @staticmethod
    def path_beside(model: Path) -> Path:
        return model.with_suffix(".reading.json")


def save_input_format(dataset: PlannedDataset, model: Path) -> None:
    given = dataset.identity.given()
    options = DatasetOptions(**{k: v for k, v in given.items() if k in DatasetOptions.known_keys()})
    table = read_record(dataset.folder / "summary.json", DatasetSummary)
    write_record(
        ModelInputFormat.path_beside(model), ModelInputFormat(table=table, options=options)
    )
