"""The search spaces of the long searches, and how one configuration is fitted and scored."""

from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.distributions import FloatDistribution as Float
from optuna.distributions import IntDistribution as Int
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import get_scorer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from plain_models import ROUNDS, SCALERS, Array, Params, Split, spaces

Space = dict[str, BaseDistribution]


def narrow_space(algorithm: str, classes: int) -> Space:
    """Return a few parameters in the usual ranges, as in a first attempt at tuning."""
    rate = Float(0.03, 0.3, log=True)
    forest: Space = {"max_features": Float(0.2, 0.8), "min_samples_leaf": Int(1, 10)}
    by_algorithm: dict[str, Space] = {
        "Linear": {"C" if classes else "alpha": Float(0.01, 100, log=True)},
        "LightGBM": {"learning_rate": rate, "num_leaves": Int(8, 48)},
        "XGBoost": {"learning_rate": rate, "max_depth": Int(3, 8)},
        "HistGradientBoosting": {"learning_rate": rate, "max_leaf_nodes": Int(8, 48)},
        "SVM": {"C": Float(0.1, 10, log=True), "relative_gamma": Float(0.3, 3, log=True)},
        "RandomForest": forest,
        "ExtraTrees": forest,
        "MLP": {
            "alpha": Float(1e-5, 1, log=True),
            "learning_rate_init": Float(1e-3, 0.01),
            "max_iter": Int(20, 60),
        },
    }
    return by_algorithm[algorithm]


def wide_space(algorithm: str, rows: int, classes: int) -> Space:
    """Return the space of the benchmark of `decide`, plus a booster's number of rounds."""
    if algorithm == "MLP":
        return {
            "scaler": CategoricalDistribution(list(SCALERS)),
            "layers": Int(1, 3),
            "units": Int(8, 128, log=True),
            "activation": CategoricalDistribution(["relu", "tanh"]),
            "alpha": Float(1e-6, 10, log=True),
            "learning_rate_init": Float(1e-4, 0.1, log=True),
            "max_iter": Int(10, 100, log=True),
        }
    rounds = {ROUNDS[algorithm]: Int(20, 400, log=True)} if algorithm in ROUNDS else {}
    return spaces(rows, classes)[algorithm] | rounds


class ScoredSplit(Split):
    """A split that scores with any of scikit-learn's scorers, and also fits neural networks."""

    def score(self, algorithm: str, params: Params, scoring: str) -> float:
        """Fit on the training rows and score the others. A loss is returned as a positive number.

        A regression target is standardised for the fit, and scored in its own unit.
        """
        scaler = None if algorithm in ROUNDS else params.get("scaler", "standard")
        X, X_test = self._encoded(scaler)
        model = self._estimator(algorithm, params, X)
        if not self.classes:
            model = TransformedTargetRegressor(model, transformer=StandardScaler())
        model.fit(X, self.y_train, **self._fit_arguments(algorithm))
        score = float(get_scorer(scoring)(model, X_test, self.y_test))
        return -score if scoring.startswith("neg_") else score

    def _estimator(self, algorithm: str, params: Params, X: Array) -> Any:
        if algorithm == "Dummy":
            return DummyClassifier() if self.classes else DummyRegressor()
        if algorithm == "MLP":
            arguments = {name: value for name, value in params.items() if name != "scaler"}
            sizes = [arguments.pop("units", 100)] * arguments.pop("layers", 1)
            network = MLPClassifier if self.classes else MLPRegressor
            return network(hidden_layer_sizes=sizes, random_state=0, **arguments)
        if algorithm == "SVM" and self.classes > 2:
            params = params | {"probability": False}  # No objective of an SVM needs them.
        return super()._estimator(algorithm, params, X)
