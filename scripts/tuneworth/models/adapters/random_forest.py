"""Table 1's `max_features="auto"` is gone."""

from tuneworth.data.dataset import Array
from tuneworth.models.calls import Call


def translate(call: Call, y: Array) -> Call:
    if call.kwargs.get("max_features") != "auto":
        return call
    return call.given(max_features="sqrt" if call.path.endswith("Classifier") else 1.0)
