"""MNIST: 60,000 training and 10,000 test digits of 28x28 pixels. Credit is in files/README.md."""

from functools import cache

import numpy as np

from core.data.dataset import FILES, Dataset

SIDE = 28


@cache
def mnist() -> Dataset:
    with np.load(FILES / "mnist.npz") as file:
        x = np.concatenate([file["x_train"], file["x_test"]]).reshape(-1, SIDE * SIDE)
        y = np.concatenate([file["y_train"], file["y_test"]]).astype(np.float32)
    return Dataset(x, y, train_rows=60_000, classes=tuple("0123456789"), key="mnist")
