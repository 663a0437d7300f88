"""Run an ordinary Optuna study into SQLite, and then audit it from that file.

Afterwards, `tuneworth audit studies.db` gives the same findings, apart from the verdict.
"""

import optuna
from sklearn.datasets import load_diabetes
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVR

import tuneworth

STORAGE = "sqlite:///studies.db"
X, y = load_diabetes(return_X_y=True)


def objective(trial: optuna.Trial) -> float:
    model = SVR(
        C=trial.suggest_float("C", 0.1, 1000, log=True),
        gamma=trial.suggest_float("gamma", 0.01, 100, log=True),
        epsilon=trial.suggest_float("epsilon", 0.01, 30, log=True),
    )
    return float(cross_val_score(model, X, y, scoring="r2").mean())


if __name__ == "__main__":
    sampler = optuna.samplers.TPESampler(seed=0)
    study = optuna.create_study(
        storage=STORAGE,
        study_name="svr",
        direction="maximize",
        sampler=sampler,
        load_if_exists=True,
    )
    study.optimize(objective, n_trials=40)

    finished = optuna.load_study(storage=STORAGE, study_name="svr")
    result = tuneworth.audit(finished, X, y, estimator=SVR(), scoring="r2")
    print(result)
