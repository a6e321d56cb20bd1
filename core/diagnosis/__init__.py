"""What went wrong in a run, and the recipe to try instead.

A `Reference` says what can be expected of the data. Against it, `rules` find the fault in the
run's recorded statistics, and `repairs` work out from the recipe everything that has to change.
"""

from dataclasses import replace

from core.data.dataset import Par
from core.diagnosis.case import Case, Finding, Observed
from core.diagnosis.reference import Reference
from core.diagnosis.repairs import Fix, describe_fix
from core.diagnosis.rules import RULES

__all__ = ["Finding", "Fix", "Observed", "Reference", "describe_fix", "diagnose"]


def diagnose(run: Observed, reference: Reference) -> Finding | None:
    """The most fundamental fault that the run shows, or None if it is healthy so far."""
    if not run.history.snapshots or not (run.step or run.exploded):
        return None
    if run.recipe.training_rows or run.recipe.label_noise:  # the par is out of reach on purpose
        reference = replace(reference, par=Par())
    case = Case(run, reference)
    return next(filter(None, (rule(case) for rule in RULES)), None)
