"""This module computes a binary classifier's scores from its confusion matrix.

Planning reads shipped confusion matrices, so this module imports no numeric library.
"""

from typing import NamedTuple


class ConfusionMatrix(NamedTuple):
    """These are the counts of true and false positives, and of false and true negatives.

    If the rows have weights, each count is a sum of weights.
    """

    tp: float
    fp: float
    fn: float
    tn: float

    @property
    def accuracy(self) -> float:
        return (self.tp + self.tn) / sum(self)

    def rates(self) -> dict[str, float]:
        """Return the precision, recall, F1 and specificity.

        The first three are given for the positive class, and also as averages over both classes
        weighted by their support.
        """
        positive = class_rates(self.tp, self.fp, self.fn)
        negative = class_rates(self.tn, self.fn, self.fp)
        prevalence = (self.tp + self.fn) / sum(self)
        weighted = {
            f"{name}_weighted": prevalence * positive[name] + (1 - prevalence) * negative[name]
            for name in positive
        }
        return positive | weighted | {"specificity": negative["recall"]}


def class_rates(tp: float, fp: float, fn: float) -> dict[str, float]:
    """Return one class's precision, recall and F1.

    A division by zero gives 0, as in scikit-learn.
    """
    return {
        "precision": tp / (tp + fp or 1),
        "recall": tp / (tp + fn or 1),
        "f1": 2 * tp / (2 * tp + fp + fn or 1),
    }
