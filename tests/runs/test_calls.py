import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from core.runs import calls, remote
from core.runs.budgets import WORKER_CACHE_BYTES

SERVER = """
import sys
import core.runs.lab
from core.runs.calls import probes
probes.predict
print(sorted({"tensorflow", "keras", "pandas"} & set(sys.modules)))
"""


def test_naming_a_workers_function_imports_nothing_heavy():
    output = subprocess.check_output([sys.executable, "-c", SERVER], cwd=Path(__file__).parents[2])
    assert output.strip() == b"[]"


def test_a_workers_function_cannot_be_called_in_the_server():
    with pytest.raises(TypeError, match="not callable"):
        calls.probes.warm_up()


@pytest.mark.parametrize("name", calls.__all__)
def test_a_stand_in_names_a_module(name):
    file = getattr(calls, name).__name__.replace(".", "/") + ".py"
    assert (Path(__file__).parents[2] / file).exists()


def test_arguments_go_by_position_or_by_name(lab):
    values, slopes = lab.call_quick(calls.explorer.curve, "relu", a=np.array([-1.0, 2.0]), slope=0)
    assert (values.tolist(), slopes.tolist()) == ([0, 2], [0, 1])


def test_a_worker_forgets_only_an_oversize_data_set_that_is_out_of_use(monkeypatch):
    monkeypatch.setattr(remote, "OVERSIZE_SECONDS", 0.01)
    for nbytes, kept in [(WORKER_CACHE_BYTES + 1, False), (WORKER_CACHE_BYTES, True)]:
        data = SimpleNamespace(key=f"{nbytes} bytes", nbytes=nbytes)
        remote.call(id, [data], {})
        time.sleep(0.02)
        assert (remote.call(id, [remote.by_reference(data)], {}) == id(data)) == kept
