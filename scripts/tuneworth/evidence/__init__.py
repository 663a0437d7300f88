"""This package reads and describes the finished studies whose results ship with tuneworth.

Their files lie in the folder `studies`, and `make evidence` writes them.
"""
