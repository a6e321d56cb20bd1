"""Train the shipped network again: `python -m core.digits.train_reader`."""

import numpy as np

from core.data.mnist import mnist
from core.digits.reader import FILE, RECIPE

if __name__ == "__main__":
    from core.nn.loop import train

    network, _ = train(RECIPE, mnist())
    np.savez_compressed(FILE, *(array.astype(np.float16) for array in network.weights))
