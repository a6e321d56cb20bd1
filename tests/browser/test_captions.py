"""Captions and charts say what was computed."""

import numpy as np
from playwright.sync_api import expect

from benchmarks.harness import button, slider
from tests.browser.actions import choose, go_to, open_tab, press_on_card, sees, settled, train


def legend(page, chart):
    return page.locator(f".st-key-{chart} .legendtext")


def test_the_update_is_drawn_with_its_own_activations(visit):
    page = visit("activation_explorer?view=backprop&stage=update")
    cells = page.get_by_test_id("stTable").locator("tbody tr > :last-child")
    expect(cells).to_have_count(9)
    after = np.array(cells.all_inner_texts(), float)
    hidden = 1 / (1 + np.exp(-(after[:4].reshape(2, 2) @ [1, 0.5] + after[4:6])))
    answer = 1 / (1 + np.exp(-(after[6:8] @ hidden + after[8])))
    sees(page, f"ŷ {answer:.3f}")


def test_softmax_shows_each_score_and_names_an_underflow(visit):
    page = visit("activation_explorer?view=softmax&shift=1000")
    sees(page, "1002.4")
    page.goto(page.url.replace("shift=1000", "shift=-88"))
    sees(page, "Underflows: 5 of the 10")  # the scores below 0.66, as e^-87.34 is the least float32


def test_only_losses_of_one_kind_share_an_axis_and_an_explosion_has_its_own(visit):
    page = visit("mnist_trainer?epochs=1", permissions=["clipboard-read", "clipboard-write"])
    train(page)
    sees(page, "Here it is cross-entropy, smoothing 0.05")
    choose(page, "Preset", "Tutorial")
    epochs = page.get_by_test_id("stSlider").filter(has=slider(page, "Epochs"))
    expect(epochs.get_by_test_id("stSliderThumbValue")).to_have_text("100")
    slider(page, "Epochs").press("Home")
    train(page, 2)
    expect(legend(page, "metric")).to_contain_text(["Previous run"])
    expect(legend(page, "loss")).to_have_text(["Steps", "Train", "Test"])
    open_tab(page, "Download")
    button(page, "Copy the link").click()
    sees(page, "Copied")
    assert "optimizer=sgd" in page.evaluate("navigator.clipboard.readText()")
    open_tab(page, "Curves")
    slider(page, "Init stddev").press("End")
    train(page, 3, until="Exploded at")
    expect(legend(page, "loss")).to_have_text(["Steps"])

    go_to(page, "Compare")
    sees(page, "This loss is squared error.")
    sees(page, "This loss is cross-entropy, smoothing 0.05.")
    press_on_card(page, 1, "Pin")
    settled(page)
    press_on_card(page, 3, "Delete")
    button(page, "Delete for good").click()
    sees(page, "You keep 2 of")
    expect(page.get_by_label("Name of run")).to_have_count(2)


def test_a_sweep_names_what_its_cells_used_and_those_that_exploded(visit):
    sweep = "compare_runs?view=sweeps&data=housing&epochs=1&optimizer=sgd&down=none&across="
    page = visit(f"{sweep}stddev&across_values=0.01,3")
    button(page, "Run the sweep: 2 runs").click()
    sees(page, "2 of 2 runs done")
    expect(page.get_by_text("All runs:")).to_contain_text("Init Truncated normal")
    expect(page.get_by_role("row", name="Init stddev 3")).to_contain_text("exploded")

    page.goto(page.url.split("compare_runs")[0] + f"{sweep}optimizer&across_values=sgd,adam")
    sees(page, "2 of 2 runs done")
    button(page, "Run the sweep: 2 runs").click()
    expect(page.get_by_role("row", name="Optimiser Adam, Learning rate 0.002")).to_be_visible()
    expect(page.get_by_text("All runs:")).not_to_contain_text("Learning rate")
