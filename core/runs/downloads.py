"""A run's files to take home."""

from collections.abc import Callable

from core import export
from core.export.inputs import array_module
from core.runs.calls import probes, saving
from core.runs.lab import Lab
from core.runs.run import Run


def downloads(lab: Lab, run: Run) -> dict[str, Callable[[], str | bytes]]:
    """By file name, functions that build them."""
    session, source = lab.session(run.visitor), run.source
    data, network = session.dataset(source, run.recipe), session.network(run)

    def input_module() -> str:
        if "table" not in source.spec.traits:
            return array_module(source.spec.preparation(source.options), data.classes)
        from core.export.tables import table_module  # loads pandas, which digits need not wait for

        return table_module(session.problem(source), session.prepared(source, run.recipe).inputs)

    files: dict[str, Callable[[], str | bytes]] = {}
    if network:
        scale, offset = data.target_scale, data.target_offset
        files["model.keras"] = lambda: lab.call_slow(saving.keras_file, network, scale, offset)
        files["prepare_inputs.py"] = input_module
        files["weights.npz"] = lambda: export.weights_file(
            network, lab.call_quick(probes.parameter_names, network)
        )
    files["history.csv"] = lambda: export.history_csv(run.history, timed=not run.reused)
    files["train.zip"] = lambda: export.training_kit(run.recipe, data)
    return files
