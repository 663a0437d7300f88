"""A table of random points, with a classification or a regression target."""

import numpy as np
import pandas as pd

from sample_tables import read, read_frame

RNG = np.random.default_rng(0)
POINTS = pd.DataFrame(RNG.normal(size=(120, 2)).round(3), columns=["a", "b"])
LABELLED = POINTS.assign(Churned=RNG.choice(["p", "q"], 120))
MEASURED = POINTS.assign(Churned=(5 + POINTS["a"] + RNG.normal(0, 0.5, 120)).round(2))


def said(frame, folder, **options):
    return " ".join(read_frame(frame, folder, **options)[1].warnings)


def read_text(text, folder, name="t.csv", **options):
    (folder / name).write_text(text, encoding="utf-8")
    return read(folder / name, **options)
