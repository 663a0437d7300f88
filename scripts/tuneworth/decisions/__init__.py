"""The library behind `decide`: it finds the best model for one table, and whether tuning pays.

It works in memory, and knows nothing of configs, plans, stored records or pages. Start reading at
`run.py`.
"""
