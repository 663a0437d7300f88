"""Features that are learned from a fold's training rows, once for all the trials on that fold.

Free text and categories with many levels are target encoded: each gives what a ridge regression on
its words or its levels predicts of the target. Under `time`, a raw time that does not help
is hidden.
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

from tuneworth.data.blocks import independent_blocks
from tuneworth.data.column_types.texts import TOKEN_PATTERN, text_columns
from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.data.limits import MAX_LEVELS
from tuneworth.data.raw.steps import chain, text_steps
from tuneworth.data.summary import Column
from tuneworth.decisions.dates import calendar_step, without_calendar
from tuneworth.decisions.train.raw_times import hiding, mask_of, times_to_hide
from tuneworth.models.calls import EstimatorCall
from tuneworth.models.export import PipelineSteps

WORDS = EstimatorCall(
    "sklearn.feature_extraction.text.TfidfVectorizer",
    {
        "ngram_range": (1, 2),
        "sublinear_tf": True,
        "max_features": 50_000,
        "token_pattern": TOKEN_PATTERN,
    },
)
LEVELS = EstimatorCall("sklearn.preprocessing.OneHotEncoder", {"handle_unknown": "ignore"})
RIDGE = EstimatorCall("sklearn.linear_model.Ridge", {"alpha": 3.0})
_MOST_ENCODED_CLASSES = 20
_INNER_FOLDS = 5


@dataclass(frozen=True)
class TargetEncoding:
    position: int  # This is the encoded column's position in the matrix.
    is_of_words: bool
    model: Pipeline  # It transforms that column's texts or category codes.

    @property
    def kind(self) -> str:
        return "words" if self.is_of_words else "levels"


@dataclass(frozen=True)
class LearnedFeatures:
    table: Dataset  # This is the table with its calendar features.
    dataset: Dataset  # This is the same with its times hidden, and the encodings as last columns.
    hidden: list[int]
    encodings: list[TargetEncoding]  # Those of categories come before those of texts.

    def steps(self, takes_cells: bool) -> PipelineSteps:
        """Return a saved model's steps that compute these features from its input."""
        read = without_calendar(self.table)
        steps: PipelineSteps = (
            [("matrix", FunctionTransformer(itemgetter(1)))] if takes_cells else []
        )
        if len(read.columns) < len(self.table.columns):
            steps.append(("calendar", calendar_step(read)))
        if not (self.hidden or self.encodings):
            return steps
        mask = FunctionTransformer(partial(np.multiply, mask_of(self.table, self.hidden)))
        levels = [self._branch(encoding) for encoding in self.encodings if not encoding.is_of_words]
        steps.append(("levels", FeatureUnion([("table", mask), *levels])))
        words = [self._branch(encoding) for encoding in self.encodings if encoding.is_of_words]
        return [("words", FeatureUnion([("table", Pipeline(steps)), *words]))] if words else steps

    def encode_again(self, rows: Array) -> None:
        """Encode these rows as a saved model does with new ones, so that this can be timed."""
        for encoding in self.encodings:
            values = _inputs(self.table, encoding.position, encoding.is_of_words)
            encoding.model.transform(values[rows])

    def _branch(self, encoding: TargetEncoding) -> tuple[str, Pipeline]:
        select: list[Any] = [itemgetter((slice(None), [encoding.position]))]
        if encoding.is_of_words:
            select = text_steps(self.table.columns[encoding.position].name)
        return f"score{encoding.position}", make_pipeline(chain(select), encoding.model)


def learn_features(
    table: Dataset, split: Split, seed: int, with_text: bool = True
) -> LearnedFeatures:
    """Learn the features on the split's training rows. Rows outside it get missing values."""
    hidden, columns = times_to_hide(table, split[0], seed), list(enumerate(table.columns))
    sources = [(at, False) for at, column in columns if len(column.levels) > MAX_LEVELS]
    if with_text:
        texts = map(table.columns.index, text_columns(table.columns))
        sources += [(at, True) for at in texts if _has_words(_inputs(table, at, True)[split[0]])]
    else:
        hidden += [at for at, column in columns if column.kind == "text"]
    encoded = [_encode(at, is_of_words, table, split, seed) for at, is_of_words in sources]
    if not (hidden or encoded):
        return LearnedFeatures(table, table, [], [])
    added = [
        Column(
            name=f"{encoding.kind} score {number + 1}",
            kind="number",
            part_of=table.columns[encoding.position].name,
        )
        for encoding, values in encoded
        for number in range(values.shape[1])
    ]
    X = np.column_stack([hiding(table, hidden).X, *(values for _, values in encoded)])
    dataset = replace(table, X=X, columns=table.columns + added)
    return LearnedFeatures(table, dataset, hidden, [encoding for encoding, _ in encoded])


def inner_folds(table: Dataset, rows: Array, seed: int) -> Array:
    """Return a fold for each training row, which is encoded by the other folds, as a new row is."""
    return independent_blocks(table, rows, _INNER_FOLDS, seed)


def count_encoded_classes(classes: int) -> int:
    """Return how many classes get a column in an encoding. For two classes, one is enough."""
    return 1 if classes == 2 else min(classes, _MOST_ENCODED_CLASSES)


def _inputs(table: Dataset, position: int, is_of_words: bool) -> Array:
    if not is_of_words:
        return table.X[:, [position]]
    assert table.texts is not None
    return table.texts[:, text_columns(table.columns).index(table.columns[position])]


def _has_words(texts: Array) -> bool:
    """The early rows of a column of text may have no word at all."""
    return any(any(map(str.isalnum, text)) for text in texts)


def _encode(
    position: int, is_of_words: bool, table: Dataset, split: Split, seed: int
) -> tuple[TargetEncoding, Array]:
    (train, test), values = split, _inputs(table, position, is_of_words)
    vectorizer, targets = (WORDS if is_of_words else LEVELS).build(), _targets(table, train)
    sparse, folds = vectorizer.fit_transform(values[train]), inner_folds(table, train, seed)
    ridge = RIDGE.build().fit(sparse, targets)
    as_columns = methodcaller("reshape", -1, targets.shape[1])
    model = make_pipeline(vectorizer, chain([ridge.predict, as_columns]))
    encoded = np.full((len(values), targets.shape[1]), np.nan)
    encoded[train] = as_columns(
        cross_val_predict(ridge, sparse, targets, cv=PredefinedSplit(folds))
    )
    if len(test):
        encoded[test] = model.transform(values[test])
    return TargetEncoding(position, is_of_words, model), encoded


def _targets(table: Dataset, rows: Array) -> Any:
    """Return the target's ranks, which no outlier dominates, or a column for each common class."""
    y = table.y[rows]
    if not table.labels:
        return (rankdata(y) / len(y))[:, None]
    count = count_encoded_classes(len(table.labels))
    return (y[:, None] == np.argsort(-np.bincount(y), kind="stable")[:count]).astype(float)
