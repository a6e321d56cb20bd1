"""The training loop as a textbook has it. The app's compiled engine takes the same steps."""

import math
import uuid

import tensorflow as tf

from core.data.dataset import Dataset
from core.data.plan import Plan
from core.nn.early_stopping import EarlyStopping
from core.nn.model import build_model, first_weights
from core.nn.scoring import Scorer
from core.nn.step import build_optimizer, training_inputs
from core.recipe import Recipe
from core.records import Network, Score


def train(recipe: Recipe, data: Dataset) -> tuple[Network, Score | None]:
    """Returns the trained network and how well it does."""
    plan, model = Plan.of(recipe, data), build_model(recipe, data.shape)
    data = plan.taught(data)
    model.set_weights(first_weights(model, recipe, data, len(plan.split.train)))
    optimizer, scorer = build_optimizer(recipe, model), Scorer(model, recipe, data.shape)
    best = EarlyStopping(recipe, data, model, scorer)
    best.start()

    @tf.function(jit_compile=True)  # only for speed: remove this line to print or debug inside
    def train_step(x: tf.Tensor, y: tf.Tensor, key: tf.Tensor) -> None:
        inputs = training_inputs(model, recipe, x, y, key)
        with tf.GradientTape() as tape:
            scores = model(inputs, training=True)  # forward
            loss = tf.reduce_mean(data.task.losses(y, scores, recipe))
            loss += sum(model.losses)  # the L1 penalty, if there is one
        gradients = tape.gradient(loss, model.trainable_weights)  # backward
        optimizer.apply(gradients, model.trainable_weights)  # update

    step = 0
    for epoch in range(recipe.total_epochs):
        order = plan.row_order(epoch)
        for start in range(0, len(order), recipe.batch_size):
            batch = order[start : start + recipe.batch_size]
            x, y = tf.constant(data.x[batch]), tf.constant(data.y[batch])
            optimizer.learning_rate = plan.learning_rates(step)
            train_step(x, y, tf.constant([recipe.seed, step]))
            step += 1
        score = scorer.score(data, recipe.held_out, epoch + 1)
        print(f"epoch {epoch + 1}: test loss {score.test_loss:.4g}, metric {score.test_metric:.4g}")
        if not math.isfinite(score.test_loss):
            raise OverflowError("The weights overflowed. Try a smaller learning rate or stddev.")
        best.offer(score)

    weights = best.weights or model.get_weights()
    return Network(uuid.uuid4().hex, recipe, data.shape, weights), best.score
