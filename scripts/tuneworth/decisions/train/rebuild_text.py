"""The text of rebuild.py, and the parts that only some models need."""

WHOLE_SCRIPT = '''\
"""This script fits the saved model with the plain libraries. Import it for `predict`.

{rows_file} has your rows as they were read: numbers as numbers, and yes and no as 1 and 0.
{reader_file} reads raw rows as the saved model does, and gives each level as its position.
"""

from pathlib import Path

import numpy
import pandas
{imports}
from sklearn import compose, impute, pipeline, preprocessing

import rebuild_reader

CATEGORIES = {categories}
NUMBERS = {numbers}


def features(rows):
    X = pandas.DataFrame(rebuild_reader.read(rows), columns=rebuild_reader.NAMES){dates}
    return X


rows = pandas.read_parquet(Path(__file__).with_name("{rows_file}"))
{target}{scores}
table = {fitted_features}
{model}


def predict(new):
    output = model_output({new_features})
    return {prediction}


if __name__ == "__main__":
    print(predict(rows.head()))
'''
SINGLE_MODEL = """\
{target}{encoder}
encoder = compose.make_column_transformer((levels, CATEGORIES), (numbers, NUMBERS)){whole_codes}
X = encoder.fit_transform(table){weighting}
model = {model}
model.fit(X{weighted}, y{arguments})


def model_output(new):
    X = encoder.transform(new){weighted}
    return {output}"""
MEMBER = """

def fit_member_{number}():
{body}

    return model_output
"""
ENSEMBLE = """{members}

MEMBERS = [{calls}]
WEIGHTS = {weights}


def model_output(new):
    mean = numpy.average([member(new) for member in MEMBERS], axis=0, weights=WEIGHTS)
    return {output}"""
NATIVE = """\
levels = preprocessing.OrdinalEncoder(
    handle_unknown="use_encoded_value",
    unknown_value={unknown},
    encoded_missing_value={unknown},
    max_categories={most},
)
numbers = "passthrough\""""
DENSE = """\
levels = preprocessing.OneHotEncoder(
    handle_unknown="infrequent_if_exist", max_categories={most}, sparse_output=False
)
imputer = impute.SimpleImputer(strategy="median", keep_empty_features=True, add_indicator=True)
numbers = pipeline.make_pipeline(imputer, {scaler})"""
WHOLE_CODES = """
whole = dict.fromkeys(range(len(CATEGORIES)), int)
as_frame = preprocessing.FunctionTransformer(lambda X: pandas.DataFrame(X).astype(whole))
encoder = pipeline.make_pipeline(encoder, as_frame)"""

WEIGHTING = """
step = len(y) // {most} + 1
importances = {forest}.fit(X[::step], y[::step]).feature_importances_ + 1e-9
weights = numpy.sqrt(importances / importances.mean())"""
SCORES = '''
targets = {targets}
SCORED = {scored}


def with_scores(rows, fits=False):
    """Adds what a ridge regression on each column's words or levels predicts of the target.

    A fitted row's score comes from the other folds, whose numbers are the index of `rows`.
    """
    X = features(rows)
    for (name, kind), (vectorizer, ridge) in SCORED.items():
        values = X[[name]]
        if kind == "words":
            values = rows[name].astype("str").str.normalize("NFKC").fillna("")
        if fits:
            ridge.fit(sparse := vectorizer.fit_transform(values), targets)
            folds = sklearn.model_selection.PredefinedSplit(rows.index)
            scores = sklearn.model_selection.cross_val_predict(ridge, sparse, targets, cv=folds)
        else:
            scores = ridge.predict(vectorizer.transform(values))
        for number, score in enumerate(scores.reshape(len(X), -1).T, start=1):
            X[f"{{kind}} score {{number}} of {{name}}"] = score
    return X

'''
