"""A run's network and its answers on the test set, fetched once for all views."""

from typing import Any

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.records import Network
from core.runs.calls import probes
from core.runs.run import Run
from pages.components.shell.frame import lab, session

BY_KEY: dict[Any, Any] = {Network: lambda network: network.key, Dataset: lambda data: data.key}
remembered = st.cache_resource(max_entries=40, ttl=1200, show_spinner=False, hash_funcs=BY_KEY)


def data_of(run: Run) -> Dataset:
    return session().dataset(run.source, run.recipe)


def network_or_notice(run: Run | None, settled: bool = True) -> Network | None:
    """The run's network, or else a notice of why there is none to look at."""
    if run and run.exploded:
        st.info("The weights overflowed, so there is no network to look at. Try the fix above.")
    elif run and settled and session().progress(run):
        st.info("This appears when the run finishes. Pause it to look now.")
    elif run and (network := session().network(run)):
        return network
    else:
        st.info("Press Train, and this will fill in.")
    return None


@remembered
def test_answers(network: Network, data: Dataset) -> np.ndarray:
    return lab().call_slow(probes.predict_test, network, data)
