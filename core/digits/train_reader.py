"""Train the shipped network again: `python -m core.digits.train_reader`."""

import os

import numpy as np

from core.data.plan import Plan
from core.digits.reader import FILE, RECIPE
from core.digits.training.lessons import epochs

CALM_EPOCHS = 8  # the last ones vary only the pen, so that the network settles on undistorted ink

if __name__ == "__main__":
    os.environ["KERAS_BACKEND"] = "tensorflow"
    from core.nn.engine import advance
    from core.nn.probes import distorted

    def styled(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        blocks = enumerate(np.array_split(np.arange(len(x)), 25))
        return np.concatenate([distorted(x[at], y[at], ("styles",), seed) for seed, at in blocks])

    done, unfinished = None, FILE.with_name("unfinished.npz")
    for epoch, data in zip(range(1, RECIPE.epochs + 1), epochs(styled), strict=False):
        calm = epoch > RECIPE.epochs - CALM_EPOCHS
        recipe = RECIPE.but(augmentation=("width",)) if calm else RECIPE
        done, measured = advance(recipe, data, done, epoch * Plan.of(recipe, data).epoch_steps)
        if done.exploded:
            raise SystemExit("The weights overflowed.")
        for score in measured.scores[-1:]:
            print(f"epoch {epoch}: {score.test_metric:.2%} of MNIST's test set", flush=True)
        np.savez_compressed(unfinished, *(array.astype(np.float16) for array in done.weights))
    unfinished.replace(FILE)
