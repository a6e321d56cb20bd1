"""A run's network, and what workers find out about it, fetched once for all views."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.records import Network
from core.runs import questions
from core.runs.run import Run
from pages.components.shell.frame import lab, session

View = Callable[[Run | None], None]
BY_KEY: dict[Any, Any] = {Network: lambda network: network.key, Dataset: lambda data: data.key}
cached = st.cache_resource(max_entries=40, ttl=1200, show_spinner=False, hash_funcs=BY_KEY)


@dataclass(frozen=True)
class Trained:
    run: Run
    network: Network
    data: Dataset

    @classmethod
    def of(cls, run: Run | None, settled: bool = True) -> "Trained | None":
        """None without a network or, if it has to be `settled`, while that still changes."""
        if run and not (settled and session().progress(run)) and (net := session().network(run)):
            return cls(run, net, session().dataset(run.source, run.recipe))
        return None

    def test_answers(self) -> np.ndarray:
        return questions.test_answers(lab(), self.network, self.data)


def explain_absence(run: Run | None) -> None:
    if run and run.exploded:
        st.info("The weights overflowed, so there is no network to look at. Try the fix above.")
    elif run and session().progress(run):
        st.info("This appears when the run finishes. Pause it to look now.")
    else:
        st.info("Press Train, and this will fill in.")


def when_trained(view: Callable[[Trained], None], settled: bool = True) -> View:
    return lambda run: view(it) if (it := Trained.of(run, settled)) else explain_absence(run)
