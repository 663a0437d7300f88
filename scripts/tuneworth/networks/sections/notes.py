"""Names and caveats that the network study's tables, figures and page share."""

from collections import Counter

from tuneworth.core.extensions import SEARCHES
from tuneworth.core.status import OK, Kind
from tuneworth.core.wording import counted, listed
from tuneworth.networks.analysis.results import NetworkResults

PAPER_SIZE = 28_800
TITLE = "Which search tunes a network best?"
IN_KERAS = "in plain Keras"  # the cost that a reader would pay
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
    """To head a column or a sentence. The user's own names stay as they are."""
    return search.capitalize() if search in (*SEARCHES.files, MAJORITY) else search


def objective_name(results: NetworkResults) -> str:
    return "AUC" if results.nn.objective == "auc" else "accuracy"


def protocol_notes(results: NetworkResults) -> list[str]:
    size = counted(results.nn.space.size, "configuration")
    note = (
        f"This run is smaller than the study of Alibrahim and Ludwig (2021): its searches choose "
        f"among {size} of the network, and theirs among {PAPER_SIZE:,}."
    )
    return [note] if results.nn.space.size < PAPER_SIZE else []


def split_note(results: NetworkResults) -> list[str]:
    split = results.split
    if split is None:
        return []
    positives = split.majority.tp + split.majority.fn
    return [
        f"The positive class is {split.positive}, with {positives:,} of the "
        f"{split.n_test:,} test rows."
    ]


def search_fault_notes(results: NetworkResults) -> list[str]:
    """Every repeat without a result, every error in training, and every model that is not right."""
    faults = results.runs[results.runs["status"] != OK]
    causes = Counter(zip(faults["search"], faults["status"], strict=True))
    notes = [
        f"{search_name(search)} search has no result in {counted(count, 'repeat')} ({status})."
        for (search, status), count in causes.items()
    ]
    networks = results.networks
    errors = Counter(
        status for status in networks["status"] if status.kind in (Kind.ERROR, Kind.CRASH)
    )
    notes += [f"{counted(n, 'network')} failed ({status})." for status, n in errors.most_common(5)]
    if len(errors) > 5:
        notes.append("nn/trials.csv has the other failures.")
    if unsaved := [search for search in results.medians if search not in results.winners]:
        notes.append(f"No model is saved for {searches_named(unsaved)}.")
    if drifted := [search for search, one in results.winners.items() if not one.reproduced]:
        notes.append(
            f"For {searches_named(drifted)}, the winner scored otherwise when it was trained again "
            "to be saved, as can happen on other hardware. The ROC curve is the saved model's, "
            "and so are the scores in the JSON file beside it."
        )
    return notes


def searches_named(searches: list[str]) -> str:
    return f"{listed('Bayesian' if name == 'bayesian' else name for name in searches)} search"
