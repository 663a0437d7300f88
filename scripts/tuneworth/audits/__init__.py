"""The library behind `audit`: it reads a finished search, and says what it was worth.

It works in memory, and never changes the search. Start reading at `run.py`.
"""
