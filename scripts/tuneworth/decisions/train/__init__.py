"""Run the trials in worker processes, and fit the final model. Start reading at `budget.py`."""
