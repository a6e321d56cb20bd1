"""Train the shipped network again: `python -m core.digits.train_reader`."""

import os

import numpy as np

from core.data.mnist import mnist
from core.data.plan import Plan
from core.digits.reader import FILE, RECIPE

if __name__ == "__main__":
    os.environ["KERAS_BACKEND"] = "tensorflow"
    from core.nn.engine import advance

    done, _ = advance(RECIPE, mnist(), until=0)
    for epoch in range(1, RECIPE.epochs + 1):
        until = epoch * Plan.of(RECIPE, mnist()).epoch_steps
        done, measured = advance(RECIPE, mnist(), done, until)
        print(f"epoch {epoch}: test accuracy {measured.scores[-1].test_metric:.2%}", flush=True)
    np.savez_compressed(FILE, *(array.astype(np.float16) for array in done.weights))
