"""These are the scikit-learn cross-validators for a random, a group and a time split.

Each module is named for a value of `Dataset.splitter`. Fingerprints record the version of its code
under that name, as in "splitter group". `data/splits.py` chooses the cross-validator for a dataset.
"""
