"""Load the table and the estimator with which `tuneworth audit` compares a search with defaults."""

from pathlib import Path
from typing import Any

from tuneworth.audits.defaults import AuditData, audit_data
from tuneworth.audits.finished_search import FinishedSearch
from tuneworth.core.errors import UserError
from tuneworth.core.validation import checked
from tuneworth.data.raw.user_columns import row_numbers_by_part, user_table
from tuneworth.data.reading.readers import read_file
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.tables import build_dataset
from tuneworth.decision_study.loading import load_estimator
from tuneworth.decision_study.settings import UserModelSettings
from tuneworth.decisions.user_model.model import task_of
from tuneworth.sources.table_files import explain_absence
from tuneworth.store.own_code import make_importable


def load_audit_data(
    search: FinishedSearch, path: Path, options: dict[str, Any], model: dict[str, Any] | None
) -> AuditData | None:
    """Read the table as a user's model gets it in `decide`. `model` is spelt as a baseline is."""
    if absence := explain_absence(path):
        raise UserError(absence)
    if "target" not in options:
        raise UserError("--data needs --target COLUMN, the column to predict.")
    make_importable(Path())
    estimator = load_estimator(checked(UserModelSettings, model)) if model else search.estimator
    if (task := task_of(estimator)) is None:
        raise UserError(
            "--data needs the classifier or regressor that was tuned. Give it with its default "
            "parameters, as --estimator CLASS or --estimator FILE."
        )
    settings = checked(DatasetOptions, options | {"task": task})
    table = read_file(path, settings)
    cells = table.frame.copy()
    dataset, notes = build_dataset(table, settings)
    excluded = [notes.target, *settings.drop, *settings.split_columns.values()]
    rows = user_table([cells.loc[row_numbers_by_part(dataset)[0]]], dataset, excluded)
    y = rows.labels[dataset.y] if dataset.labels else dataset.y
    return audit_data(search, rows.parts[0], y, estimator, None, dataset.split_by)
