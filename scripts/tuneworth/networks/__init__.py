"""This package implements the network study of Alibrahim and Ludwig (2021).

The study asks which search method tunes the hyperparameters of a Keras network best.
"""
