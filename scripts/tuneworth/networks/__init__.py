"""This package implements the network study of Alibrahim and Ludwig (2021).

The study asks which search method tunes the hyperparameters of a Keras network best. Each search
other than the grid is run several times with different seeds, and each such run is a repeat. A
network's result does not depend on the search that tries it, so it is trained once and stored.

Networks are trained by one of two engines: the reference engine calls Keras' `Model.fit`, and the
fast engine runs the same training in a compiled TensorFlow graph.
"""
