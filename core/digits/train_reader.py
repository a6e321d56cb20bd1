"""Train the shipped network again: `python -m core.digits.train_reader`."""

import numpy as np

from core.config import Config
from core.data.mnist import mnist
from core.digits.reader import FILE, RECIPE
from core.plan import Plan
from core.runs.workers import training_workers


def main() -> None:
    worker, plan = training_workers(Config(workers=1))[0], Plan.of(RECIPE, mnist())
    checkpoint = None
    for epoch in range(1, RECIPE.epochs + 1):
        until = epoch * plan.epoch_steps
        checkpoint, _ = worker.call("core.nn.engine:advance", RECIPE, mnist(), checkpoint, until)
        print(f"epoch {epoch}: test accuracy {checkpoint.score.test_metric:.2%}", flush=True)
    if checkpoint:
        np.savez_compressed(FILE, *(array.astype(np.float16) for array in checkpoint.weights))
    worker.close()


if __name__ == "__main__":
    main()
