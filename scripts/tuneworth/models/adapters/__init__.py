"""A file for each algorithm whose parameters, as Table 1 spells them, today's library lacks.

A catalog entry names its file under `translate`. The file defines `translate(call, y) -> Call`,
which respells the constructor's call. `y` is the target of the rows to fit, and of no others.
"""
