"""Decisions as a study of the workflow: their config, their stored trials, and their report.

All that is computed comes from the library in `tuneworth.decisions`. Start reading at `job.py`.
"""
