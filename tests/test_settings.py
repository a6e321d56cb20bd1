import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.config import worker_count
from core.data.toys import Toy
from core.districts import District
from core.errors import Refusal
from core.experiments import EXPERIMENTS
from core.presets import DIGITS, HOUSING
from core.recipe import Recipe
from core.runs.sweeps import read_values
from pages.components.compare.sweep_form import SWEEPABLE, Choices
from pages.components.text import plain

ROOT = Path(__file__).parents[1]
NASTY = ["nan", "inf", "-1", "0", "1e999", "9" * 5000, "1024-" * 50, "on", "none", "", "3", "0.5"]


@pytest.mark.parametrize("default", [Recipe(), Toy(), District()])
@given(st.data())
def test_any_link_gives_valid_settings_or_names_the_value(default, data):
    texts = st.sampled_from(NASTY) | st.text(max_size=12)
    query = data.draw(st.dictionaries(st.sampled_from(list(default.specs())), texts))
    settings, complaints = default.read(query)
    for name, text in query.items():
        if any(f"({name})" in complaint for complaint in complaints):
            assert getattr(settings, name) == getattr(default, name)
        else:
            assert getattr(settings, name) == default.specs()[name].parse(text)
    assert all(len(complaint) < 300 for complaint in complaints)


@pytest.mark.parametrize(
    "recipe", [*DIGITS.values(), *HOUSING.values(), *(e.recipe for e in EXPERIMENTS.values())]
)
def test_a_link_reproduces_its_recipe(recipe):
    assert DIGITS["Default"].follow(recipe.link(DIGITS["Default"])) == (recipe, [])


@pytest.mark.parametrize(
    "wrong", [{"hidden": (1025,)}, {"hidden": (4,) * 9}, {"epochs": 1.5}, {"activation": "step"}]
)
def test_a_recipe_cannot_hold_a_wrong_value(wrong):
    with pytest.raises(Refusal, match="must be"):
        Recipe(**wrong)


@pytest.mark.parametrize("init", ["he", "glorot", "zeros"])
def test_a_new_stddev_always_takes_effect(init):
    assert Recipe(init=init).varied(stddev=0.5).init == "truncated_normal"


def test_the_worker_count_follows_cores_and_memory():
    assert [
        worker_count(c, mb * 2**20) for c, mb in [(2, 2700), (16, 2700), (1, 9000), (4, 500)]
    ] == [2, 3, 1, 1]


def test_markdown_in_a_name_is_escaped():
    assert plain("**a** [b](c) <i>") == r"\*\*a\*\* \[b\]\(c\) \<i\>"


def test_the_server_never_imports_tensorflow_and_core_never_imports_streamlit():
    def modules(folder):
        paths = (path.relative_to(ROOT) for path in (ROOT / folder).rglob("*.py"))
        names = (".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths)
        return ", ".join(name for name in names if not name.startswith("core.nn"))

    script = (
        f"import sys, {modules('core')}; assert 'streamlit' not in sys.modules\n"
        f"import {modules('pages/components')}\n"
        f"assert not {{'keras', 'tensorflow'}} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


@pytest.mark.parametrize("name", SWEEPABLE)
def test_every_sweepable_setting_comes_with_valid_values(name):
    assert len(read_values(name, Choices().varied(across=name).across_values)) >= 2
