"""This module fits scikit-learn's support vector machines."""

from tuneworth.core.struct import Params
from tuneworth.models.libraries.plain import Library


class SVM(Library):
    paths = ("sklearn.svm.",)

    @staticmethod
    def under_weights(arguments: Params) -> Params:
        """Drop libsvm's own probabilities, which ignore weights. We then calibrate its margins."""
        return {name: value for name, value in arguments.items() if name != "probability"}

    @classmethod
    def reported_arguments(cls, arguments: Params) -> Params:
        is_idle = arguments.get("kernel") not in ("poly", "sigmoid")
        return {name: value for name, value in arguments.items() if name != "coef0" or not is_idle}
