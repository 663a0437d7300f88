"""This module holds the names and notes that several of the network study's sections use."""

from collections import Counter

from tuneworth.core.status import OK, StatusKind
from tuneworth.core.wording import counted, listed, out_of
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.records import BinaryScores
from tuneworth.search.registry import BUILT_IN

PAPER_SIZE = 28_800  # The paper's search space has this many networks.
TITLE = "Which search tunes a network best?"
IN_KERAS = "in plain Keras"  # Times are quoted for plain Keras, which is what readers use.
MAJORITY = "majority class"
MEAN = "training mean"
_PARAMETER_NAMES = {
    "hidden_layers": "Hidden layers",
    "optimizer": "Optimizer",
    "loss": "Loss function",
    "activation": "Activation",
    "dropout": "Dropout",
    "validation_split": "Validation split",
    "learning_rate": "Learning rate",
    "batch_size": "Batch size",
    "epochs": "Epochs",
}
NEEDS_GRID = "This needs a finished grid: nn.searches must include grid."


def search_name(search: str) -> str:
    """Capitalise the name of a built-in search for a heading. A user's own names are unchanged."""
    return search.capitalize() if search in (*BUILT_IN, MAJORITY, MEAN) else search


def objective_name(results: NetworkResults) -> str:
    """Return the name of the metric that the searches optimise, as it is written in a sentence."""
    return metric_name(results.nn.objective)


def metric_name(metric: str) -> str:
    return {"auc": "AUC", "r2": "R²", "rmse": "RMSE"}.get(metric, metric)


def constant_name(results: NetworkResults) -> str:
    """Return the name of the constant prediction with which the networks are compared."""
    return MEAN if results.is_regression else MAJORITY


def parameter_names(results: NetworkResults) -> dict[str, str]:
    """Return the label of each hyperparameter. Those of the user's own model keep their names."""
    if results.nn.model:
        return {name: name for name in results.levels}
    return {name: label for name, label in _PARAMETER_NAMES.items() if name in results.levels}


def unused_loss_notes(results: NetworkResults) -> list[str]:
    """Return a note if the space has losses that were left out for a regression."""
    given = results.plan.settings.space.levels.get("loss", [])
    if unused := [loss for loss in given if loss not in results.levels["loss"]]:
        return [f"{results.name} is a regression, so its space leaves out {listed(unused)}."]
    return []


def reduced_space_notes(results: NetworkResults) -> list[str]:
    """Return a note if the paper's network is tuned in a smaller space than the paper's."""
    size = counted(results.nn.space.size, "configuration")
    note = (
        f"This run is smaller than the study of Alibrahim and Ludwig (2021): its searches choose "
        f"among {size} of the network, and theirs among {PAPER_SIZE:,}."
    )
    return [note] if results.nn.space.size < PAPER_SIZE and not results.nn.model else []


def split_note(results: NetworkResults) -> list[str]:
    """Return a note on the test rows and any positive class, unless nothing has been run."""
    split = results.split
    if split is None:
        return []
    if results.dataset_plan.dataset.identity.weight is not None:
        positive = [] if split.positive is None else [f"The positive class is {split.positive}."]
        return [*positive, f"The scores of the {split.n_test:,} test rows are weighted."]
    if not isinstance(split.majority, BinaryScores):
        return [f"There are {split.n_test:,} test rows."]
    positives = split.majority.tp + split.majority.fn
    return [
        f"The positive class is {split.positive}, with {positives:,} of the "
        f"{split.n_test:,} test rows."
    ]


def search_failure_notes(results: NetworkResults) -> list[str]:
    """Return notes on the failed repeats, the failed networks, and problems with saved models."""
    failed_runs = results.runs[results.runs["status"] != OK]
    causes = Counter(zip(failed_runs["search"], failed_runs["status"], strict=True))
    notes = [
        f"{search_name(search)} search has no result in "
        f"{out_of(count, (results.runs['search'] == search).sum(), 'repeat')} ({status})."
        for (search, status), count in causes.items()
    ]
    networks = results.networks
    errors = Counter(
        status
        for status in networks["status"]
        if status.kind in (StatusKind.ERROR, StatusKind.CRASH)
    )
    notes += [
        f"{out_of(count, len(networks), 'network')} failed ({status})."
        for status, count in errors.most_common(5)
    ]
    if len(errors) > 5:
        notes.append("nn/trials.csv has the other failures.")
    if unsaved := [
        search for search in results.median_repeats if search not in results.saved_models
    ]:
        notes.append(f"No model is saved for {join_search_names(unsaved)}.")
    notes += [
        f"Keras could not save and load the network of {join_search_names([search])} "
        f"({record.status})."
        for search, record in results.saved_models.items()
        if not record.file
    ]
    if not_reproduced := [
        search for search, record in results.saved_models.items() if not record.reproduced
    ]:
        notes.append(
            f"For {join_search_names(not_reproduced)}, the best network scored differently when "
            "it was trained again to be saved, as can happen on other hardware. The figures of its "
            "predictions are the saved model's, and so are the scores in the JSON file beside it."
        )
    return notes


def join_search_names(searches: list[str]) -> str:
    """Join the names of searches for a sentence, as in “Bayesian and random search”."""
    names = (name.capitalize() if name in ("bayesian", "hyperband") else name for name in searches)
    return f"{listed(names)} search"
