"""A run's network and its answers on the test set, fetched once for all views."""

from typing import Any

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.runs.records import Network
from core.runs.run import Run, Status
from pages.components.frame import lab

BY_KEY: dict[Any, Any] = {Network: lambda network: network.key, Dataset: lambda data: data.key}
remembered = st.cache_resource(max_entries=40, ttl=1200, show_spinner=False, hash_funcs=BY_KEY)


def data_of(run: Run) -> Dataset:
    return lab().shelf.dataset(run.visitor, run.source, run.recipe)


def network_or_notice(run: Run | None, settled: bool = True) -> Network | None:
    """The run's network, or else a notice of why there is none to look at."""
    if run and run.status is Status.EXPLODED:
        st.info("The weights overflowed, so there is no network to look at. Try the fix above.")
    elif run and settled and lab().job(run):
        st.info("This appears when the run finishes. Pause it to look now.")
    elif run and (network := lab().network(run)):
        return network
    else:
        st.info("Press Train, and this will fill in.")
    return None


@remembered
def test_answers(network: Network, data: Dataset) -> np.ndarray:
    return lab().work("core.nn.probes:predict_test", network, data)
