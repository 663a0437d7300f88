"""Is hyperparameter tuning worth it, for which algorithm, by which search, at what cost?"""

from tuneworth.api import decide

__all__ = ["__version__", "decide"]
__version__ = "0.1.0"
