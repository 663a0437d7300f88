"""Features that are learned from the fitted rows, once for all the configurations on those rows.

Free text, and a category with many levels, each give a score: what a ridge regression on its words
or its levels predicts of the target. Under `time`, the raw time is hidden unless it helps.
"""

from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.data.column_types.texts import TOKEN_PATTERN, text_columns
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.limits import MAX_LEVELS
from tuneworth.data.raw.steps import chain, text_steps
from tuneworth.data.splits import Split, splitter_of
from tuneworth.data.summary import Column
from tuneworth.decisions.dates import calendar_step, without_calendar
from tuneworth.decisions.train.raw_times import hiding, mask_of, times_to_hide
from tuneworth.models.calls import Call
from tuneworth.models.export import Steps

WORDS = Call(
    "sklearn.feature_extraction.text.TfidfVectorizer",
    {
        "ngram_range": (1, 2),
        "sublinear_tf": True,
        "max_features": 50_000,
        "token_pattern": TOKEN_PATTERN,
    },
)
LEVELS = Call("sklearn.preprocessing.OneHotEncoder", {"handle_unknown": "ignore"})
RIDGE = Call("sklearn.linear_model.Ridge", {"alpha": 3.0})
_MOST_SCORED_CLASSES = 20
_INNER_FOLDS = 5


@dataclass(frozen=True)
class Score:
    position: int  # of its column in the matrix
    is_of_words: bool
    model: Pipeline  # from that column's texts or codes

    @property
    def kind(self) -> str:
        return "words" if self.is_of_words else "levels"


@dataclass(frozen=True)
class Features:
    table: Dataset  # with its calendar features
    dataset: Dataset  # the same with its times hidden, and the scores as its last columns
    hidden: list[int]
    scores: list[Score]  # those of levels come first

    @property
    def needs_cells(self) -> bool:
        return any(score.is_of_words for score in self.scores)

    def steps(self, takes_cells: bool) -> Steps:
        """For a saved model: from the table's matrix, or its cells and its matrix, to these."""
        read = without_calendar(self.table)
        steps: Steps = [("matrix", FunctionTransformer(itemgetter(1)))] * takes_cells
        if len(read.columns) < len(self.table.columns):
            steps.append(("calendar", calendar_step(read)))
        if not (self.hidden or self.scores):
            return steps
        mask = FunctionTransformer(partial(np.multiply, mask_of(self.table, self.hidden)))
        levels = [self._branch(score) for score in self.scores if not score.is_of_words]
        steps.append(("levels", FeatureUnion([("table", mask), *levels])))
        words = [self._branch(score) for score in self.scores if score.is_of_words]
        return [("words", FeatureUnion([("table", Pipeline(steps)), *words]))] if words else steps

    def score_again(self, rows: Array) -> None:
        """As a saved model does for new rows, so that it can be timed."""
        for score in self.scores:
            values = _inputs(self.table, score.position, score.is_of_words)
            score.model.transform(values[rows])

    def _branch(self, score: Score) -> tuple[str, Pipeline]:
        picks: list[Any] = [itemgetter((slice(None), [score.position]))]
        steps = text_steps(self.table.columns[score.position].name) if score.is_of_words else picks
        return f"score{score.position}", make_pipeline(chain(steps), score.model)


def derive_features(table: Dataset, split: Split, seed: int, with_text: bool = True) -> Features:
    """The scores of rows outside the split are gaps."""
    hidden, columns = times_to_hide(table, split[0], seed), list(enumerate(table.columns))
    sources = [(at, False) for at, column in columns if len(column.levels) > MAX_LEVELS]
    if with_text:
        texts = map(table.columns.index, text_columns(table.columns))
        sources += [(at, True) for at in texts if _has_words(_inputs(table, at, True)[split[0]])]
    else:
        hidden += [at for at, column in columns if column.kind == "text"]
    scored = [_score(at, is_of_words, table, split, seed) for at, is_of_words in sources]
    if not (hidden or scored):
        return Features(table, table, [], [])
    added = [
        Column(
            name=f"{score.kind} score {number + 1}",
            kind="number",
            part_of=table.columns[score.position].name,
        )
        for score, values in scored
        for number in range(values.shape[1])
    ]
    X = np.column_stack([hiding(table, hidden).X, *(values for _, values in scored)])
    dataset = replace(table, X=X, columns=table.columns + added)
    return Features(table, dataset, hidden, [score for score, _ in scored])


def inner_folds(table: Dataset, rows: Array, seed: int) -> Array:
    """A fitted row's score comes from the other folds, so that it is no better than a new row's."""
    return splitter_of(table).blocks(rows, _INNER_FOLDS, seed)


def count_scored_classes(classes: int) -> int:
    """Of two, one is enough."""
    return 1 if classes == 2 else min(classes, _MOST_SCORED_CLASSES)


def _inputs(table: Dataset, position: int, is_of_words: bool) -> Array:
    if not is_of_words:
        return table.X[:, [position]]
    assert table.texts is not None
    return table.texts[:, text_columns(table.columns).index(table.columns[position])]


def _has_words(texts: Array) -> bool:
    """The early rows of a column may have none at all."""
    return any(any(map(str.isalnum, text)) for text in texts)


def _score(
    at: int, is_of_words: bool, table: Dataset, split: Split, seed: int
) -> tuple[Score, Array]:
    (fitted, others), values = split, _inputs(table, at, is_of_words)
    encoder, targets = (WORDS if is_of_words else LEVELS).build(), _targets(table, fitted)
    sparse, folds = encoder.fit_transform(values[fitted]), inner_folds(table, fitted, seed)
    ridge = RIDGE.build().fit(sparse, targets)
    as_columns = methodcaller("reshape", -1, targets.shape[1])
    model = make_pipeline(encoder, chain([ridge.predict, as_columns]))
    scores = np.full((len(values), targets.shape[1]), np.nan)
    scores[fitted] = as_columns(
        cross_val_predict(ridge, sparse, targets, cv=PredefinedSplit(folds))
    )
    if len(others):
        scores[others] = model.transform(values[others])
    return Score(at, is_of_words, model), scores


def _targets(table: Dataset, rows: Array) -> Any:
    """Ranks, which no outlier rules, or a column for each of the commonest classes."""
    y = table.y[rows]
    if not table.labels:
        return (rankdata(y) / len(y))[:, None]
    count = count_scored_classes(len(table.labels))
    return (y[:, None] == np.argsort(-np.bincount(y), kind="stable")[:count]).astype(float)
