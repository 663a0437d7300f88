"""Scores from labels and predictions. metrics.yaml says what each metric is."""
