"""Table 1's `n_iter` is `max_iter` today."""

from tuneworth.data.dataset import Array
from tuneworth.models.calls import Call


def translate(call: Call, y: Array) -> Call:
    if "n_iter" not in call.kwargs:
        return call
    return call.without("n_iter").given(max_iter=call.kwargs["n_iter"])
