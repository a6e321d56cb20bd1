"""The timetable of a run: what it costs, and the rows and learning rate of every step.

All of it follows from the recipe and the step number, which is why a result cannot depend on
where a run was paused or sliced.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from core.data.dataset import Dataset, Shape, Split
from core.errors import Refusal
from core.recipe import Recipe
from core.recipe.catalog import OPTIMIZERS

MAX_OPERATIONS = 100e12
MAX_STEPS = 2_000_000
MAX_CHECKPOINT_MB = 36  # several copies exist at once, as it travels to a worker and back
MAX_PARAMETERS = MAX_CHECKPOINT_MB * 2**20 // 4
MAX_BINS = 16_384  # of all features together

# A chunk is the steps between two points of the loss curve, done in one compiled call.
CHUNK_STEPS = 100
FIRST_CHUNK_STEPS = 10  # so that a curve starts at once, even for the last of a crowd
CHUNK_OPERATIONS = 40e9
CHUNK_CELLS = 8_000_000
SCORING_CELLS = 1_000_000  # in the widest layer, while a block of rows is scored
SNAPSHOTS = 12  # in a round, and a few more at the start: each costs two steps of 256 rows
COSTLY_SNAPSHOT_PARAMETERS = 1_000_000  # such a network has half as many
SCORES = 20  # in a round at least, if it has as many epochs
NORMALISING = {"none": 0, "layer": 2, "batch": 4}  # a unit's scale, shift and moving statistics
UPDATE_OPERATIONS = 100  # updating one parameter takes about as long as this many multiplications
LARGE_STEP_OPERATIONS = 50e6  # from here on, sharing products among threads is measurably faster
WARM_UP = 0.1  # the share of a round in which the learning rate rises


def layer_sizes(recipe: Recipe, shape: Shape) -> list[int]:
    """The width of what goes into the first dense layer, then of each dense layer."""
    per_feature = (recipe.embedding or recipe.bins) if recipe.binned else 1
    return [shape.features * per_feature, *recipe.hidden, shape.task.outputs]


def count_parameters(recipe: Recipe, shape: Shape) -> int:
    embeddings = shape.features * (recipe.bins + 1) * recipe.embedding if recipe.binned else 0
    shortcut = (shape.features + 1) * shape.task.outputs * recipe.shortcut
    dense = sum((inputs + 1) * units for inputs, units in pairwise(layer_sizes(recipe, shape)))
    return embeddings + shortcut + dense + NORMALISING[recipe.normalisation] * sum(recipe.hidden)


@lru_cache(maxsize=4)
def _shuffled(rows: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(rows)


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    shape: Shape
    split: Split

    @classmethod
    def of(cls, recipe: Recipe, data: Dataset) -> "Plan":
        return cls(recipe, data.shape, data.split(recipe.held_out, recipe.training_rows))

    def taught(self, data: Dataset) -> Dataset:
        """The data as the run meets it: with label noise, some training labels are redrawn."""
        if not (self.recipe.label_noise and data.classes):
            return data
        rng, y, rows = np.random.default_rng(self.recipe.seed), data.y.copy(), len(self.split.train)
        labels = rng.integers(len(data.classes), size=rows)
        redrawn = rng.permutation(rows)[: round(self.recipe.label_noise * rows)]
        y[redrawn] = labels[redrawn]
        return replace(data, y=y, key=f"{data.key}:{hash(self)}")

    @cached_property
    def epoch_steps(self) -> int:
        return math.ceil(len(self.split.train) / self.recipe.batch_size)

    @cached_property
    def steps(self) -> int:
        return self.epoch_steps * self.recipe.total_epochs

    @cached_property
    def parameters(self) -> int:
        return count_parameters(self.recipe, self.shape)

    @property
    def checkpoint_bytes(self) -> int:
        copies = 1 + OPTIMIZERS[self.recipe.optimizer].memories + self.recipe.early_stopping
        return 4 * self.parameters * copies

    @property
    def step_operations(self) -> int:
        """A row costs two operations a parameter forward and four backward."""
        return self.parameters * (6 * self.recipe.batch_size + UPDATE_OPERATIONS)

    @property
    def has_large_steps(self) -> bool:
        """Threads change how sums are rounded, so their number must follow from the recipe."""
        return self.step_operations >= LARGE_STEP_OPERATIONS

    @property
    def operations(self) -> int:
        scoring = 2 * self.parameters * (len(self.split.validation) + len(self.split.test))
        scores = self.recipe.total_epochs // self.epochs_a_score
        return self.steps * self.step_operations + scores * scoring

    @cached_property
    def epochs_a_score(self) -> int:
        """A few training rows are learnt faster than all the test rows are scored."""
        train, validation, test = map(len, self.split)
        by_cost = (validation + test) // max(train, 500)
        by_curve = 1 if self.recipe.early_stopping else self.recipe.epochs // SCORES
        return max(1, min(by_cost, by_curve))

    def wants_score(self, epoch: int) -> bool:
        """Whether to score the network when so many epochs are done."""
        early = epoch in (1, 2, 4, 8)
        return early or epoch % self.epochs_a_score == 0 or epoch % self.recipe.epochs == 0

    @cached_property
    def chunk_steps(self) -> int:
        by_work = int(CHUNK_OPERATIONS / self.step_operations)
        by_memory = CHUNK_CELLS // (self.recipe.batch_size * self.shape.features)
        return max(1, min(CHUNK_STEPS, self.epoch_steps, by_work, by_memory))

    @property
    def structure(self) -> tuple[Recipe, Shape, int]:
        """Plans that agree in this share their compiled code."""
        return self.recipe.structure(), self.shape, self.chunk_steps

    @staticmethod
    def scoring_rows(recipe: Recipe, shape: Shape) -> int:
        """How many rows to send through a network at once."""
        widest = max(shape.features * recipe.bins * recipe.binned, *layer_sizes(recipe, shape))
        return max(1, SCORING_CELLS // widest)

    def chunk_end(self, step: int) -> int:
        """The step at which the chunk that holds `step` ends. None crosses an epoch's end."""
        if step < FIRST_CHUNK_STEPS < self.chunk_steps:
            return FIRST_CHUNK_STEPS
        within, size = step % self.epoch_steps, self.chunk_steps
        return step - within + min((within // size + 1) * size, self.epoch_steps)

    def wants_snapshot(self, step: int) -> bool:
        """Whether to look inside the network when a chunk ends at `step`."""
        epoch, within = divmod(step, self.epoch_steps)
        per_epoch = math.ceil(self.epoch_steps / self.chunk_steps)
        done = epoch * per_epoch + within // self.chunk_steps
        per_round = per_epoch * self.recipe.epochs
        wanted = SNAPSHOTS // 2 if self.parameters > COSTLY_SNAPSHOT_PARAMETERS else SNAPSHOTS
        every = max(2, per_round // wanted)
        return done % every == 0 or done % per_round == 0 or done in (1, 4, 16)

    def row_order(self, epoch: int) -> np.ndarray:
        """The training rows, in the order that an epoch takes them."""
        rows = len(self.split.train)
        return _shuffled(rows, self.recipe.seed, epoch) if self.recipe.shuffle else np.arange(rows)

    def batches(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """Row numbers for steps of one chunk, as [steps, batch], and each step's row count.

        Compiled code wants one shape, so what is left over is padded with row 0.
        """
        epoch, within = divmod(start, self.epoch_steps)
        size = self.recipe.batch_size
        chosen = self.row_order(epoch)[within * size :][: (stop - start) * size]
        padded = np.zeros(self.chunk_steps * size, np.intp)
        padded[: len(chosen)] = chosen
        counts = np.clip(len(chosen) - size * np.arange(self.chunk_steps), 0, size)
        return padded.reshape(self.chunk_steps, size), counts.astype(np.float32)

    def learning_rates(self, steps: np.ndarray | int) -> np.ndarray:
        length = self.epoch_steps * self.recipe.epochs
        progress = steps % length / length
        factor = np.ones_like(progress)
        if self.recipe.schedule != "constant":
            factor = (1 + np.cos(np.pi * progress)) / 2
        if self.recipe.schedule == "warm_cosine":
            factor *= np.minimum(1, (progress + 1 / length) / WARM_UP)
        return (self.recipe.learning_rate * factor).astype(np.float32)

    def check(self) -> None:
        """Refuse a recipe that cannot learn by its nature, or costs too much for a server."""
        recipe, shape = self.recipe, self.shape
        if recipe.weights and len(recipe.weights) != self.parameters:
            raise Refusal(
                f"This network has {self.parameters:,} weights, but {len(recipe.weights):,} were "
                "set by hand."
            )
        batch = min(recipe.batch_size, len(self.split.train))
        if recipe.normalisation == "batch" and recipe.hidden and batch == 1:
            raise Refusal(
                "Batch normalisation compares the rows of a batch, so it needs at least two. "
                "Try a larger batch, or layer normalisation."
            )
        bins = shape.features * recipe.bins * recipe.binned
        for needed, limit, what, advice in [
            (bins, MAX_BINS, "bins in all", "fewer bins or features"),
            (
                math.ceil(self.checkpoint_bytes / 2**20),
                MAX_CHECKPOINT_MB,
                "MB for its weights and the optimiser's memory of them",
                "narrower layers, or SGD, which remembers nothing",
            ),
            (self.steps, MAX_STEPS, "steps", "fewer epochs or a larger batch"),
            (
                math.ceil(self.operations / 1e12),
                round(MAX_OPERATIONS / 1e12),
                "trillion operations",
                "fewer epochs, narrower layers or a larger batch",
            ),
        ]:
            if needed > limit:
                raise Refusal(
                    f"This recipe needs {needed:,} {what}; the limit on this shared server is "
                    f"{limit:,}. Try {advice}."
                )
