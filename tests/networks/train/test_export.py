"""A saved network predicts from the inputs that its record describes."""

import numpy as np
import pytest

from nn_samples import NETWORK, SETTINGS, save_cancer
from tuneworth.data.summary import Column
from tuneworth.networks.train.export import describe_inputs, standalone_model
from tuneworth.networks.train.network import keras
from tuneworth.networks.train.training import Trainer

pytestmark = pytest.mark.slow


def test_saved_model_takes_the_inputs_that_its_record_describes(tmp_path):
    rng = np.random.default_rng(0)
    X = np.column_stack(
        [rng.integers(0, 60, 569), 1e9 + rng.normal(size=569), 1e-9 * rng.normal(size=569)]
    )
    X[::9, 1] = X[::5, 0] = np.nan
    levels = [f"level {number}" for number in range(60)]
    columns = [Column(name="c", kind="category", levels=levels)]
    columns += [Column(name=name, kind="number") for name in ("huge", "tiny")]
    save_cancer(tmp_path, X=X, columns=columns)
    trainer = Trainer(tmp_path, SETTINGS.but(**{"engine": "reference"}))
    trainer.train(NETWORK)
    standalone_model(trainer, NETWORK).save(tmp_path / "model.keras")

    def encode(entry):
        values = X[trainer.data.rows, ["c", "huge", "tiny"].index(entry.column)]
        if entry.levels:
            return [(None if np.isnan(v) else levels[int(v)]) in entry.levels for v in values]
        return np.nan_to_num(values, nan=entry.if_missing)

    inputs = np.column_stack([encode(entry) for entry in describe_inputs(trainer.data)])
    # Called, since predict would round the inputs to float32, and the huge column to a constant.
    predicted = keras.saving.load_model(tmp_path / "model.keras")(inputs).numpy()
    assert predicted[:, 0] == pytest.approx(trainer.engine.predict(0), abs=1e-5)
