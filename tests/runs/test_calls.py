import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from core.runs import calls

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
