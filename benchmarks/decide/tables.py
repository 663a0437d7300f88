"""The benchmark's tables: samples of large PMLB datasets, whose other rows are the truth.

Of the families with 3,000 rows or more, taken by size, every third one shapes the portfolio. The
other 21 are judged here.
"""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

TRUTH_ROWS = 10_000
SIZES = {
    "shuttle": [2000],
    "adult": [1000, 5000],
    "537_houses": [1000, 5000],
    "letter": [2000],
    "nursery": [300, 2000],
    "pendigits": [1000],
    "573_cpu_act": [500, 3000],
    "225_puma8NH": [300, 5000],
    "ring": [1000],
    "twonorm": [500],
    "clean2": [1000],
    "503_wind": [500, 3000],
    "optdigits": [1000],
    "texture": [500],
    "phoneme": [500, 2000],
    "banana": [1000],
    "churn": [500, 2000],
    "wine_quality_white": [1500],
    "529_pollen": [1000],
    "led24": [1000],
    "splice": [300, 1000],
}
REGRESSION = {"537_houses", "573_cpu_act", "225_puma8NH", "503_wind", "banana", "529_pollen"}


@dataclass(frozen=True)
class Table:
    dataset: str
    rows: int

    @property
    def name(self) -> str:
        return f"{self.dataset}-{self.rows}"

    @property
    def task(self) -> str:
        return "regression" if self.dataset in REGRESSION else "classification"

    def write(self, cache: Path, output: Path) -> Path:
        """Cut table.csv and truth.csv into the table's folder, unless they are there."""
        folder = output / self.name
        if not (folder / "truth.csv").exists():
            source = pd.read_csv(cache / self.dataset / f"{self.dataset}.tsv.gz", sep="\t")
            # A copy of a fitted row would be no new row.
            source = source.drop_duplicates().sample(frac=1, random_state=self.rows)
            table, truth = source[: self.rows], source[self.rows :][:TRUTH_ROWS]
            if self.task == "classification":
                # A class of a few rows cannot be cross-validated, by any of the tools.
                counts = table["target"].value_counts()
                common = counts.index[counts >= 5]
                table, truth = (part[part["target"].isin(common)] for part in (table, truth))
            folder.mkdir(parents=True, exist_ok=True)
            table.to_csv(folder / "table.csv", index=False)
            truth.to_csv(folder / "truth.csv", index=False)
        return folder


TABLES = [Table(dataset, rows) for dataset, sizes in SIZES.items() for rows in sizes]
