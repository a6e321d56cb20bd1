"""What can be measured of a run that has ended. To add a measure, add an entry."""

from collections.abc import Callable
from dataclasses import dataclass

from core.course.figures import DOLLARS, PERCENT, WHOLE, Figures, Measure, Style
from core.data.dataset import Dataset
from core.data.plan import Plan
from core.recipe.distortion import Distortion
from core.runs import insights
from core.runs.lab import Lab
from core.runs.run import Run

DISTORTED_ROWS = 500


@dataclass(frozen=True)
class Ended:
    lab: Lab
    run: Run

    @property
    def data(self) -> Dataset:
        return self.lab.session(self.run.visitor).dataset(self.run.source, self.run.recipe)

    @property
    def plan(self) -> Plan:
        return Plan.of(self.run.recipe, self.data)


def _score(field: str, classify: bool | None = None) -> Callable[[Ended], float | None]:
    """A field of the final score. With `classify`, only runs of that kind have it."""

    def read(ended: Ended) -> float | None:
        run = ended.run
        has_it = run.score and not run.exploded and classify in (None, run.classify)
        return getattr(run.score, field) if has_it else None

    return read


def _dollars(ended: Ended) -> float | None:
    rmse, unit = _score("test_metric", False)(ended), ended.run.source.spec.dollars
    return rmse * unit if rmse is not None and unit else None


def _gradient_ratio(ended: Ended) -> float | None:
    sizes = ended.run.history.snapshots[0].gradient
    return sizes[-1] / sizes[0] if sizes[0] else None


def _distorted(**strength: float) -> Callable[[Ended], float | None]:
    def read(ended: Ended) -> float | None:
        network = ended.lab.session(ended.run.visitor).network(ended.run)
        if network is None or not network.shape.pixels:
            return None
        sample = insights.Sample.of(ended.data, DISTORTED_ROWS, network)
        return insights.fooled(ended.lab, network, sample, Distortion().but(**strength), 0)[0]

    return read


MEASURES = {
    # Known before training:
    "units": Measure("Hidden units", lambda it: sum(it.run.recipe.hidden), WHOLE),
    "layers": Measure("Hidden layers", lambda it: len(it.run.recipe.hidden), WHOLE),
    "parameters": Measure("Parameters", lambda it: it.plan.parameters, WHOLE),
    "epochs": Measure("Epochs", lambda it: it.run.recipe.total_epochs, WHOLE),
    "rows": Measure("Training rows", lambda it: len(it.plan.split.train), WHOLE),
    # The result:
    "accuracy": Measure("Test accuracy", _score("test_metric", True), PERCENT),
    "train_accuracy": Measure("Train accuracy", _score("train_metric", True), PERCENT),
    "rmse": Measure("Test RMSE", _score("test_metric", False)),
    "dollars": Measure("Test RMSE", _dollars, DOLLARS),
    "loss": Measure("Test loss", _score("test_loss")),
    "train_loss": Measure("Train loss", _score("train_loss")),
    # On the way:
    "steps": Measure("Steps taken", lambda it: it.run.step, WHOLE),
    "exploded": Measure(
        "Exploded", lambda it: it.run.exploded, Style(lambda yes: "yes" if yes else "no")
    ),
    "first_loss": Measure("Loss at the start", lambda it: it.run.history.snapshots[0].loss),
    "lowest_loss": Measure(
        "Lowest test loss",
        lambda it: min((s.test_loss for s in it.run.history.scores), default=None),
    ),
    "first_signal": Measure(
        "Size of the scores at the start", lambda it: it.run.history.snapshots[0].activation[-1]
    ),
    "gradient_ratio": Measure("Last layer's gradient ÷ first's, at the start", _gradient_ratio),
    "moved": Measure("Change in the first layer", lambda it: it.run.history.snapshots[-1].moved[0]),
    "dead": Measure(
        "Dead share of the worst layer",
        lambda it: max(it.run.history.snapshots[-1].stuck, default=0),
        PERCENT,
    ),
    "input_ratio": Measure(
        "Largest feature ÷ smallest",
        lambda it: max(sizes := it.run.history.input_sizes or (1,)) / (min(sizes) or 1),
    ),
    # On distorted test pictures:
    "undistorted": Measure("Accuracy on the same digits as they are", _distorted(), PERCENT),
    "shifted": Measure("Accuracy on digits moved 3 pixels", _distorted(shift=3), PERCENT),
    "noisy": Measure("Accuracy with noise of 0.1", _distorted(noise=0.1), PERCENT),
    "attacked": Measure("Accuracy under an attack of 0.1", _distorted(attack=0.1), PERCENT),
}


def run_figures(lab: Lab, run: Run) -> Figures:
    return Figures(MEASURES, Ended(lab, run))
