"""This package scores predictions. metrics.yaml lists the metrics and their properties."""
