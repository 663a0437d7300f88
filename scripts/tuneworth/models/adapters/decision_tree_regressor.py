"""The criterion `friedman_mse` of Sipper's Table 1 is replaced by an equivalent squared error."""

from tuneworth.data.dataset import Array
from tuneworth.models.calls import EstimatorCall


def translate(call: EstimatorCall, y: Array) -> EstimatorCall:
    if call.kwargs.get("criterion") != "friedman_mse":
        return call
    # Both criteria choose the same splits, but Friedman's summed the decrease over the rows.
    decrease = call.kwargs.get("min_impurity_decrease", 0.0) / len(y)
    return call.given(criterion="squared_error", min_impurity_decrease=decrease)
