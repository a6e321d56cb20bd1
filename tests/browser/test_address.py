"""Routes by which controls, address and run could come apart."""

import re

from playwright.sync_api import expect

from benchmarks.harness import button, metric, slider
from tests.browser.actions import choose, go_to, open_tab, press_on_card, sees, settled, train
from tests.browser.screen import SHOWN, assert_agreement, query_of

QUICK = "housing_regressor?epochs=1"


def test_sliders_keep_their_values_when_they_come_back(visit):
    page = visit(QUICK)
    train(page)
    for _ in range(2):
        open_tab(page, "Map and what if")
        sees(page, "Predicted price")
        assert_agreement(page)
        open_tab(page, "Inside")
        sees(page, "Dead units")
    for data in ["Your own table", "California housing"]:
        page.get_by_role("radio", name=data).click()
        assert_agreement(page)
    assert page.evaluate(SHOWN)["Epochs"] == "1"


def test_a_slider_whose_range_changes_shows_the_value_in_use(visit):
    page = visit("activation_explorer?view=depth")
    button(page, "He: 0.125").click()
    assert_agreement(page)
    slider(page, "Width").press("Home")
    expect(page).to_have_url(re.compile("width=8&stddev=0.125"))
    assert_agreement(page)
    page.get_by_role("radio", name="Curves").click()
    slider(page, "Point").press("End")
    sees(page, "At a = 8:")
    slider(page, "Range").press("Home")
    sees(page, "At a = 1:")
    assert_agreement(page)


def test_a_drag_outlasts_a_run_of_the_page(visit):
    page = visit("mnist_trainer")
    settled(page)
    box = slider(page, "Epochs").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 60, box["y"], steps=4)
    dragged = page.evaluate(SHOWN)["Epochs"]
    page.get_by_text("More settings").dispatch_event("click")
    sees(page, "Hidden layers")
    page.mouse.up()
    expect(page).to_have_url(re.compile(rf"epochs={dragged}$"))


def test_an_experiment_is_one_step_of_history_and_its_banner_is_for_its_recipe(visit):
    page = visit("")
    home = page.url
    settled(page)
    page.goto(f"{home}mnist_trainer?init=zeros&experiment=zeros")
    sees(page, "Why do zeros never learn?")
    settled(page)
    address = page.url
    # The script that sets this also guards the page's own link.
    expect(page.locator("html")).to_have_attribute("data-recognised", "")
    go_to(page, "MNIST")
    settled(page)
    assert page.url == address
    choose(page, "Preset", "Default")
    expect(page.get_by_text("Why do zeros")).to_have_count(0)
    page.go_back()
    sees(page, "Why do zeros never learn?")
    assert_agreement(page)
    page.go_back()
    sees(page, "Watch a network learn")
    assert page.url == home
    assert not page.evaluate("navigation.canGoBack")


def test_the_run_on_screen_is_the_one_that_the_address_means(visit):
    page = visit(QUICK)
    train(page)
    slider(page, "Epochs").press("ArrowRight")
    sees(page, "The controls now differ")
    train(page, 2)
    go_to(page, "Compare")
    press_on_card(page, 1, "Open in trainer")
    sees(page, "Run 1 ·")
    page.reload()
    sees(page, "Run 1 ·")
    page.go_back()
    sees(page, "What differs")
    assert_agreement(page)

    page.goto(page.url.replace("compare_runs", "housing_regressor?seed=5&run=0badf00d"))
    button(page, "Open your latest: Run 2").click()
    sees(page, "Run 2 ·")
    slider(page, "Learning rate").press("ArrowLeft")
    sees(page, "The controls now differ")
    button(page, "Train further").click()
    sees(page, "Finished at epoch 4")
    assert query_of(page).keys() == {"epochs", "rounds", "run"}
    assert_agreement(page)


def test_fix_it_brings_the_controls_back_to_the_run_that_it_fixes(visit):
    page = visit("activation_explorer?view=fit&pattern=xor&init=zeros&epochs=20")
    train(page)
    sees(page, "Identical units")
    fix = page.locator(".st-key-fix button").element_handle()
    choose(page, "Pattern", "Circle")
    sees(page, "This run used other points")
    settled(page)
    assert fix.evaluate("it => it.isConnected")  # a button that is replaced can lose a click
    fix.click()
    sees(page, "Run 2 · XOR")
    assert_agreement(page)
    assert query_of(page)["pattern"] == "xor"


def test_invalid_layers_train_nothing(visit):
    page = visit("mnist_trainer?epochs=1")
    page.get_by_text("More settings").click()
    layers = page.get_by_role("textbox", name="Hidden layers")
    layers.fill("5000")
    button(page, "Train").click()
    sees(page, "not “5000”")
    expect(button(page, "Train")).to_be_disabled()
    expect(layers).to_have_value("5000")
    sees(page, "No run yet")
    layers.fill("24")
    layers.press("Enter")
    expect(button(page, "Train")).to_be_enabled()
    layers.fill("none")
    layers.press("Enter")
    settled(page)
    expect(layers).to_be_empty()  # or the next width typed would be "none3"


def test_a_browser_that_blocks_storage_can_still_train(visit):
    blocked = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('no') }})"
    page = visit(QUICK, script=blocked)
    sees(page, "blocks site data")
    train(page)
    expect(page.get_by_text(re.compile("Error"))).to_have_count(0)
    expect(metric(page, "Test RMSE")).to_contain_text("$")
