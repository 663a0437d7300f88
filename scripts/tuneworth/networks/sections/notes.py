"""This module holds the names and notes that several of the network study's sections use."""

from collections import Counter

from tuneworth.core.extensions import SEARCHES
from tuneworth.core.status import OK, StatusKind
from tuneworth.core.wording import counted, listed, out_of
from tuneworth.networks.analysis.results import NetworkResults

PAPER_SIZE = 28_800  # The paper's search space has this many networks.
TITLE = "Which search tunes a network best?"
IN_KERAS = "in plain Keras"  # Times are quoted for plain Keras, which is what readers use.
MAJORITY = "majority class"
PARAMETER_NAMES = {
    "hidden_layers": "Hidden layers",
    "optimizer": "Optimizer",
    "loss": "Loss function",
    "activation": "Activation",
    "dropout": "Dropout",
    "validation_split": "Validation split",
    "learning_rate": "Learning rate",
}
NEEDS_GRID = "This needs a finished grid: nn.searches must include grid."


def search_name(search: str) -> str:
    """Capitalise the name of a built-in search for a heading. A user's own names are unchanged."""
    return search.capitalize() if search in (*SEARCHES.files, MAJORITY) else search


def objective_name(results: NetworkResults) -> str:
    """Return the name of the metric that the searches optimise, as it is written in a sentence."""
    return "AUC" if results.nn.objective == "auc" else "accuracy"


def reduced_space_notes(results: NetworkResults) -> list[str]:
    """Return a note if the search space is smaller than the paper's, and otherwise no notes."""
    size = counted(results.nn.space.size, "configuration")
    note = (
        f"This run is smaller than the study of Alibrahim and Ludwig (2021): its searches choose "
        f"among {size} of the network, and theirs among {PAPER_SIZE:,}."
    )
    return [note] if results.nn.space.size < PAPER_SIZE else []


def split_note(results: NetworkResults) -> list[str]:
    """Return a note on the positive class and its test rows, unless nothing has been run."""
    split = results.split
    if split is None:
        return []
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
    if not_reproduced := [
        search for search, record in results.saved_models.items() if not record.reproduced
    ]:
        notes.append(
            f"For {join_search_names(not_reproduced)}, the best network scored differently when "
            "it was trained again to be saved, as can happen on other hardware. The ROC curve is "
            "the saved model's, and so are the scores in the JSON file beside it."
        )
    return notes


def join_search_names(searches: list[str]) -> str:
    """Join the names of searches for a sentence, as in “Bayesian and random search”."""
    return f"{listed('Bayesian' if name == 'bayesian' else name for name in searches)} search"
