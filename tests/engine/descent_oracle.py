"""Gradient descent in NumPy alone. Derivatives are taken by a step along the imaginary axis."""

import numpy as np

from core.data.landscapes import LANDSCAPES

MODELS = {
    "valley": lambda w1, w2, x: w1 * x + w2,
    "bowl": lambda w1, w2, x: w1 * x + w2,
    "plateau": lambda w1, w2, x: np.tanh(w1 * x + w2),
    "minima": lambda w1, w2, x: np.tanh(x + w1) + 0.6 * np.tanh(x + w2),
    "saddle": lambda w1, w2, x: w2 * np.tanh(w1 * x),
}


def gradient(function, at):
    return np.array([function(at + 1e-30j * unit).imag / 1e-30 for unit in np.eye(len(at))])


def loss(name, w, rows=slice(None)):
    land = LANDSCAPES[name]
    return np.mean((MODELS[name](*w, land.x[rows]) - land.y[rows]) ** 2)


def walk(name, optimizer, start, rate, batches):
    path, m, v = [np.array(start, float)], 0, 0
    for t, rows in enumerate(batches, start=1):
        g = gradient(lambda w, rows=rows: loss(name, w, rows), path[-1])
        if optimizer == "sgd":
            step = g
        elif optimizer == "momentum":
            step = m = 0.9 * m + g
        elif optimizer == "rmsprop":
            v = 0.9 * v + 0.1 * g**2
            step = g / np.sqrt(v + 1e-7)
        else:
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
            step = np.sqrt(1 - 0.999**t) / (1 - 0.9**t) * m / (np.sqrt(v) + 1e-7)
        path.append(path[-1] - rate * step)
    return np.array(path)


def tiny_loss(p, x, y, phi=lambda a: 1 / (1 + np.exp(-a))):
    """Of the backpropagation view's network, with parameters `p`."""
    return (phi(p[6:8] @ phi(p[:4].reshape(2, 2) @ x + p[4:6]) + p[8]) - y) ** 2 / 2


def tiny_descent(p, x, y, rate, steps):
    for _ in range(steps):
        p = p - rate * gradient(lambda p: tiny_loss(p, x, y), p)
    return p
