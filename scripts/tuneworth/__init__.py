"""Is hyperparameter tuning worth it, for which algorithm, by which search, at what cost?"""

__version__ = "0.1.0"
