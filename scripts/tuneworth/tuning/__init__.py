"""The tuning study compares each algorithm's tuned model with its default model (Sipper 2022).

A replicate is one split of a dataset into training and test rows. On each replicate, an algorithm
is evaluated with its default parameters, and once more for each search method. Records and tables
name these alternatives in the field `arm`, which is `default` or the name of a search.
"""
