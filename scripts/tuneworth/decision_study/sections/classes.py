"""Say which classes the recommended model gets wrong, since one score can hide that."""

from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections.words import quoted, scored_rows
from tuneworth.decisions.objective import COST, ONE_SIDED_METRICS
from tuneworth.decisions.records import ClassCounts, Step

_RECALL_FAR_BELOW_ACCURACY = 0.25


def warning_of_missed_rows(report: DecisionReport) -> str:
    """Return a warning if a score such as accuracy hides how often a class is missed."""
    decision = report.decision
    if decision.objective.needs != "labels" or not (watched := _watched_class(report)):
        return ""
    label, counts = watched
    if not _is_hidden_by_accuracy(report, counts):
        return ""
    return f"It misses {counts.rows - counts.found:,} of the {counts.rows:,} “{label}” rows."


def errors_by_class(report: DecisionReport) -> str:
    """Count the errors on the class of interest, and name any class that is never predicted."""
    decision, labels = report.decision, report.table.labels
    said = []
    if watched := _watched_class(report):
        label, counts = watched
        subject = "it" if len(labels) == 2 else f"its weakest class is “{label}”: it"
        said.append(
            f"On {scored_rows(decision)}, {subject} finds {counts.found:,} of the {counts.rows:,} "
            f"“{label}” rows and misses {counts.rows - counts.found:,}. It wrongly predicts "
            f"“{label}” for {counts.predicted - counts.found:,} of the other rows."
        )
        if (
            len(labels) == 2
            and _is_hidden_by_accuracy(report, counts)
            and decision.objective.name != COST
        ):
            costs = report.interface.option("costs")
            said.append(f"To miss fewer, give the cost of each kind of error with {costs}.")
    is_said = watched and len(decision.missed_classes) == 1
    if decision.missed_classes and decision.recommended != Step.CONSTANT and not is_said:
        names = quoted([labels[position] for position in decision.missed_classes])
        said.append(f"Its predictions never got {names} right.")
    return " ".join(said)


def positive_class(report: DecisionReport) -> str:
    """Name the positive class, if the metric would differ with the other one."""
    if report.positive is None or report.decision.objective.name not in ONE_SIDED_METRICS:
        return ""
    label, option = report.table.labels[report.positive], report.interface.option("positive")
    return f"The positive class is “{label}”. To choose the other, use {option}."


def _watched_class(report: DecisionReport) -> tuple[str, ClassCounts] | None:
    """Return the class of interest, with its counts.

    Of two classes, that is the positive one if the metric depends on it, and else the rarer. Of
    more classes, it is the one with the lowest recall.
    """
    decision = report.decision
    counts = {at: counts for at, counts in enumerate(decision.class_counts) if counts.rows}
    if not counts or decision.recommended == Step.CONSTANT:
        return None
    if len(report.table.labels) > 2:
        position = min(counts, key=lambda at: counts[at].found / counts[at].rows)
    elif decision.objective.name in ONE_SIDED_METRICS and report.positive in counts:
        position = report.positive
    else:
        position = min(counts, key=lambda at: (counts[at].rows, at != report.positive))
    return str(report.table.labels[position]), counts[position]


def _is_hidden_by_accuracy(report: DecisionReport, counts: ClassCounts) -> bool:
    """Return whether a class's recall lies far below the share of all rows that are right."""
    every = report.decision.class_counts
    accuracy = sum(each.found for each in every) / sum(each.rows for each in every)
    return counts.found / counts.rows < accuracy - _RECALL_FAR_BELOW_ACCURACY
