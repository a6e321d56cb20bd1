"""Fine-tuning a copy of a network on a worker."""

import uuid
from dataclasses import replace

import numpy as np

from core.data.mnist import mnist
from core.data.plan import Plan
from core.digits.tuning import Tuned, rehearsal, tuning_recipe
from core.records import Network
from core.runs.calls import tune
from core.runs.lab import Lab


def get_ready(lab: Lab, network: Network) -> None:
    """Compile the tuning in idle time, ahead of the first correction."""
    lab.precompile(tuning_recipe(network.recipe), rehearsal())


def fine_tune(lab: Lab, network: Network, pictures: list[np.ndarray], labels: list[int]) -> Tuned:
    x, y = np.reshape(pictures, (len(pictures), -1)), np.array(labels, np.float32)
    plan = Plan.of(tuning_recipe(network.recipe), rehearsal())
    with lab.reserve_worker(plan.structure) as worker:
        weights, *scores = worker.call(tune.tune, network, plan.recipe, mnist(), rehearsal(), x, y)
    return Tuned(replace(network, key=uuid.uuid4().hex, weights=weights), *scores)
