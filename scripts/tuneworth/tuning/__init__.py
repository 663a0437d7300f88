"""The tuning study compares each algorithm's tuned model with its default model (Sipper 2022).

A replicate is one split of a dataset into training and test rows. On each replicate, an algorithm
is evaluated with its default parameters, and once more for each search method. Stored files name
these alternatives in the field `arm`, as in the arms of an experiment. Its value is `default` or
the name of a search.

A record is the JSON file with one such result. A family is a group of related datasets, such as
those from one generator, and counts once in any mean over datasets.
"""
