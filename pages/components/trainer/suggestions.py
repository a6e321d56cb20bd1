"""What to try after a run. None promises a result, since that depends on the recipe."""

from core.runs.run import Run

SUGGESTIONS = {  # by the trait that the data must have
    "pictures": [
        "Open Follow one digit, and take a step by hand.",
        "Under Network, halve a layer again and again. When does the accuracy notice?",
        "Open Fool it. How faint can an attack be?",
    ],
    "table": [
        "Open Results. Which features does the network lean on?",
        "Set Scaling to None. What does that cost?",
    ],
    "": [
        "Make the learning rate ten times larger, then ten times smaller. Which hurts more?",
        "Under More settings, leave it 100 training rows. How far apart are train and test?",
        "Open Compare, to see your runs side by side.",
    ],
}


def next_step(run: Run) -> str:
    """Another for each run."""
    traits = {"", *run.source.spec.traits}
    fitting = [it for trait, some in SUGGESTIONS.items() if trait in traits for it in some]
    return fitting[(run.number - 1) % len(fitting)]
