"""Estimators without a `random_state` of their own give the same score for the same seed."""

import random

import numpy as np

from tuneworth.models.seeding import seed_global_generators


def test_the_global_generators_draw_what_new_generators_with_that_seed_draw():
    seed_global_generators(7)
    assert random.random() == random.Random(7).random()
    assert np.random.rand() == np.random.RandomState(7).rand()
