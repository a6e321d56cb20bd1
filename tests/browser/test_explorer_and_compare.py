import re

from playwright.sync_api import expect

from benchmarks.harness import button, metric, slider
from tests.browser.actions import choose, go_to, press_on_card, sees, settled, train


def test_curves_softmax_and_depth(visit):
    page = visit("activation_explorer")
    slider(page, "Point").press("Home")
    sees(page, "ReLU gives 0.000 with slope 0.000")
    page.get_by_role("radio", name="Softmax").click()
    slider(page, "Shift").press("End")
    sees(page, "Overflows")
    expect(metric(page, "Sum of the probabilities")).to_have_text("1.000")
    page.get_by_role("radio", name="Depth").click()
    sees(page, "Activations vanish")
    button(page, "He: 0.125").click()
    sees(page, "Activations hold")
    button(page, "Train this on MNIST").click()
    expect(page).to_have_url(
        re.compile(r"mnist_trainer\?hidden=(128-){7}128&init=normal&stddev=0.125")
    )


def test_comparing_renaming_and_deleting(visit):
    page = visit("mnist_trainer?epochs=1")
    train(page)
    slider(page, "Learning rate").press("ArrowLeft")
    settled(page)
    train(page, 2)
    sees(page, "Previous run")
    go_to(page, "Compare")
    sees(page, "What differs")
    sees(page, "You keep 2 of 200 runs")
    page.get_by_label("Name of run 2").fill("<b>Mine</b>")
    page.keyboard.press("Enter")
    expect(page.locator(".legendtext").first).to_have_text("<b>Mine</b>")
    press_on_card(page, 2, "Draw")
    sees(page, "Second opinion")
    go_to(page, "Compare")
    button(page, "Delete all my data").click()
    button(page, "Yes, delete everything").click()
    sees(page, "You have no runs yet")


def test_a_sweep_fills_in_stops_and_opens_a_cell(visit):
    page = visit("compare_runs?view=sweeps&repeats=4")
    button(page, "Run the sweep: 100 runs").click()
    sees(page, "Open as a full run")
    button(page, "Stop").click()
    expect(button(page, "Resume")).to_be_visible()
    settled(page)
    steps = page.evaluate("history.length")
    button(page, "Open as a full run").dblclick(delay=60)
    sees(page, "Finished at epoch 1")
    assert page.evaluate("history.length") == steps + 1

    go_to(page, "Compare")
    sees(page, "Your sweeps")
    choose(page, "Preset", "Race the optimisers")
    page.wait_for_url(lambda url: "epochs=3" in url)
    settled(page)
    page.get_by_text("The other settings").click()
    slider(page, "Epochs").press("Home")  # one epoch, the page's default, for slow machines' sake
    page.wait_for_url(lambda url: "epochs=" not in url)
    button(page, "Run the sweep: 4 runs").click()
    sees(page, "4 of 4 runs done")
    sees(page, "Epochs 1 ·")
    sees(page, "Optimiser Adam")

    settled(page)
    button(page, "Delete sweep").click()
    button(page, "Delete for good").dblclick(delay=150)
    sees(page, "of 100 runs done")
    expect(button(page, "Delete for good")).to_be_hidden()  # it must not turn on the other sweep
