"""A file for each way to split rows, with one subclass of `Splitter`.

Apart from `random`, a file's name is also the dataset key, and the command line's option, that
names the column to split by. The first line of its docstring is that option's help.
"""
