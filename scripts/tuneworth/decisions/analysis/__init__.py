"""Turn the trials into each step's score, its gain and a recommendation. Start at `decision.py`."""
