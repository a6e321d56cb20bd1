"""What a page's controls show, and what its address says they should."""

from urllib.parse import parse_qsl, urlsplit

from core.data.sources import source_of
from core.data.toys import Toy
from core.recipe.presets import DIGITS, HOUSING, TOYS, table_recipe
from core.recipe.settings import Choice, Flag, Number, Several
from core.runs.sweeps import SWEEPS
from pages.components.compare.sweep_form import Choices
from pages.components.descent.race import Race
from pages.components.explorer.backprop import Backprop
from pages.components.explorer.curves import Curves
from pages.components.explorer.depth import Depth
from pages.components.explorer.softmax import DEFAULT as SOFTMAX
from pages.components.tables.district import District
from tests.browser.actions import settled
from tests.helpers import eventually

TABLE_ROWS = 300
WORKED_OUT = ("He", "Glorot", "Zeros")
SHOWN = """() => {
  const shown = {}
  const each = (id, read) => document.querySelectorAll(`[data-testid=${id}]`).forEach(widget => {
    const label = widget.querySelector("[data-testid=stWidgetLabel]")?.textContent.trim()
    if (label && !widget.closest("[data-stale=true]")) shown[label] = read(widget)
  })
  each("stSlider", w => w.querySelector("[data-testid=stSliderThumbValue]").textContent)
  each("stSelectbox", w => w.querySelector("input").value)
  each("stTextInput", w => w.querySelector("input").value)
  each("stCheckbox", w => w.querySelector("input").checked)
  each("stButtonGroup", w => [...w.querySelectorAll("[aria-checked=true], [aria-pressed=true]")]
    .map(button => button.textContent).join(", "))
  return shown
}"""
VIEWS = {
    "curves": ("Curves", [Curves()]),
    "softmax": ("Softmax", [SOFTMAX]),
    "depth": ("Depth", [Depth()]),
}


def query_of(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def promised(page):
    """Labels with the values that the address gives them, and the settings that hold those."""
    path, query = urlsplit(page.url).path.strip("/"), query_of(page)
    labels, defaults = {}, []
    if path == "mnist_trainer":
        defaults = [DIGITS["Default"]]
    elif path == "activation_explorer":
        labels["View"], defaults = VIEWS[query.get("view", "curves")]
    elif path == "playground":
        defaults = [Toy(), TOYS["Default"]]
    elif path == "gradient_descent" and query.get("view") == "backprop":
        labels["View"], defaults = "Backpropagation", [Backprop()]
    elif path == "gradient_descent":  # a landscape brings its own rate and start
        race = Race().varied(landscape=query.get("landscape", "valley"))
        labels["View"], defaults = "Optimisers", [race]
    elif path == "housing_regressor" and query.get("data") == "table":
        classify = page.evaluate(SHOWN).get("Target") == "town"
        labels["Data"], defaults = "Your own table", [table_recipe(TABLE_ROWS, classify)]
    elif path == "housing_regressor":
        labels["Data"], defaults = "California housing", [District(), HOUSING["Default"]]
    elif path == "compare_runs":
        labels["View"] = query.get("view", "runs").title()
        source = source_of(query.get("data", "mnist"))
        bases = (sweep.base for sweep in SWEEPS.values() if sweep.source == source)
        base = next(bases, TOYS["Default"].but(validation=0.1))
        labels["Data"] = source.title
        defaults = [Choices(), base] if "view" in query else []
    elif path == "draw_digit":
        labels["Prepare as MNIST was"] = query.get("prepare") != "off"
    groups = []
    for default in defaults:
        specs = default.specs()
        given = {name: specs[name].parse(query[name]) for name in specs if name in query}
        groups.append(default.but(**given))
        labels |= {s.label: _as_shown(s, getattr(groups[-1], name)) for name, s in specs.items()}
    return labels, groups


def _as_shown(spec, value):
    if isinstance(spec, Several):
        return ", ".join(spec.options[name] for name in value)
    if isinstance(spec, Choice):
        return spec.options[value]
    if value == ():  # no hidden layers: an empty field
        return ""
    return value if isinstance(spec, Number | Flag) else spec.spell(value)


def disagreements(page):
    shown, (labels, _) = page.evaluate(SHOWN), promised(page)
    found = {}
    for label in shown.keys() & labels.keys():
        seen, wanted = shown[label], labels[label]
        if label == "Init stddev" and labels.get("Init") in WORKED_OUT:
            agree = seen.endswith(f"({labels['Init']})")
        elif seen == "all":
            agree = wanted == 0
        elif isinstance(wanted, str | bool):
            agree = seen == wanted
        else:
            agree = abs(float(seen.split()[0]) - wanted) <= 1e-9 + 0.005 * (abs(wanted) >= 0.3)
        if not agree:
            found[label] = seen, wanted
    if labels and not shown.keys() & labels.keys():
        found["controls"] = "none", "some"
    return found


def assert_agreement(page, story=""):
    settled(page)
    try:
        eventually(lambda: page.wait_for_timeout(20) or not disagreements(page), 30)
    except AssertionError:
        raise AssertionError(f"{disagreements(page)} at {page.url} after {story}") from None
    assert not page.get_by_text("Not all of this link").count(), story
    assert not page.get_by_test_id("stException").count(), story
