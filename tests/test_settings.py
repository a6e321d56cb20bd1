import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.sources import MNIST
from core.data.toys import Toy
from core.errors import Refusal
from core.recipe import Recipe
from core.recipe.presets import DIGITS, HOUSING
from core.runs.config import worker_count
from core.runs.experiments import EXPERIMENTS
from core.runs.sweeps import Sweep, read_values
from pages.components.compare.sweep_form import SWEEPABLE, Choices
from pages.components.shell.text import plain
from pages.components.tables.district import District

ROOT = Path(__file__).parents[1]
NASTY = ["nan", "inf", "-1", "0", "1e999", "9" * 5000, "1024-" * 50, "on", "none", "", "3", "0.5"]


@pytest.mark.parametrize("default", [Recipe(), Toy(), District()])
@given(st.data())
def test_any_link_gives_valid_settings_or_names_the_value(default, data):
    texts = st.sampled_from(NASTY) | st.text(max_size=12)
    query = data.draw(st.dictionaries(st.sampled_from(list(default.specs())), texts))
    settings, complaints = default.follow(query)
    named = [name for name in query if any(f"({name})" in words for words in complaints)]
    obeyed = {name: default.specs()[name].parse(query[name]) for name in query.keys() - named}
    assert settings == default.varied(**obeyed)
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


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [("scaling", ("none", "bins"), "no effect on MNIST"), ("slope", (0, 0.1), "needs Activation")],
)
def test_a_sweep_that_would_change_nothing_is_refused(name, values, words):
    with pytest.raises(Refusal, match=words):
        Sweep(MNIST, DIGITS["Default"], {name: values}).check()


def test_only_settings_that_compiled_code_depends_on_are_in_the_structure():
    assert Recipe(slope=0.2, bins=8, scaling="quantile", seed=3).structure() == Recipe()
    for change in [{"activation": "leaky_relu", "slope": 0.2}, {"scaling": "bins", "bins": 8}]:
        assert Recipe(**change).structure() == Recipe(**change)


def test_a_sweep_over_inits_names_a_stddev_only_where_it_is_used():
    sweep = Sweep(MNIST, DIGITS["Tutorial"], {"init": ("normal", "he")})
    assert "stddev" not in sweep.shared()
    assert [recipe.describe(["init", "stddev"]) for recipe in sweep.all_recipes()] == [
        "Init Normal · Init stddev 0.1",
        "Init He",
    ]
