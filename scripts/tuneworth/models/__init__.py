"""The catalog of algorithms, and how a configuration becomes a fitted estimator."""
