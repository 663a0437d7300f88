"""This package has the catalog of algorithms, and fits an estimator for a configuration."""
