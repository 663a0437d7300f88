"""This package fits the tuning study's models and writes their records. Start at job.py."""
