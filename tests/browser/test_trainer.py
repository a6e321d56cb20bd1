import re

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.harness import Server, button, metric, slider
from tests.browser.actions import choose, go_to, open_tab, press_on_card, sees, settled, train
from tests.helpers import eventually

HIGH = re.compile(r"^98\.\d%$")


def test_the_default_run_and_all_its_tabs(visit):
    page = visit("mnist_trainer")
    train(page)
    expect(metric(page, "Test accuracy")).to_have_text(HIGH)
    expect(page.get_by_test_id("stAlert")).to_have_count(0)
    open_tab(page, "Inside")
    for title in ["Dead units (%)", "Update ÷ weight", "Healthy layers lie close together"]:
        sees(page, title)
    open_tab(page, "Weights")
    expect(page.get_by_alt_text("Weights of unit")).to_have_count(48)
    choose(page, "Show the values of", "output/kernel")
    expect(page.get_by_test_id("stDataFrame")).to_have_count(2)
    open_tab(page, "Results")
    expect(page.get_by_alt_text("Misread digit")).to_have_count(24)
    open_tab(page, "Download")
    with page.expect_download() as download:
        button(page, "Model (.keras)").click()
    assert download.value.path().read_bytes().startswith(b"PK")
    page.get_by_text("More settings").click()
    page.get_by_text("Elastic", exact=True).click()
    open_tab(page, "Augmentation")
    expect(page.get_by_alt_text("Distortions")).to_have_count(10)


def test_layers_are_edited_on_the_picture_and_one_digit_is_followed(visit):
    page = visit("mnist_trainer?epochs=1")
    sees(page, "0.0505 (He)")  # the square root of 2 / 784
    sees(page, "235,146 parameters")
    page.get_by_label("Add a layer").press("Enter")
    sees(page, "W [128,128]")
    page.get_by_label("Remove layer 1").click()
    sees(page, "W [784,128]")
    expect(page).to_have_url(re.compile("hidden=128-128"))
    page.go_back()
    sees(page, "W [784,256]")
    page.go_back()
    sees(page, "235,146 parameters")
    open_tab(page, "Follow one digit")
    sees(page, "The untrained network answers")
    train(page)
    sees(page, "The trained network answers")
    button(page, "Take the step").click()
    words = page.get_by_text("After 1 step").inner_text()
    before, after = map(float, re.findall(r"loss (\d+\.\d+)", words))
    assert after < 0.8 * before
    button(page, "Undo all").click()
    expect(page.get_by_text("After 1 step")).to_be_hidden()


def test_a_run_outlasts_widgets_pages_reloads_and_keeps_its_zoom(visit):
    page = visit("mnist_trainer?epochs=300")
    button(page, "Train").dblclick()
    sees(page, "left")
    chart = page.locator(".chart").first
    expect(chart.locator(".trace").first).to_be_attached()
    box = chart.bounding_box()
    page.mouse.move(box["x"] + 120, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 250, box["y"] + 180, steps=5)
    page.mouse.up()
    state = "c => [c.layout.xaxis.autorange, c.layout.xaxis.range, c.data[0].x.at(-1)]"
    eventually(lambda: chart.evaluate(state)[0] is False)
    _, zoom, epoch = chart.evaluate(state)
    eventually(lambda: chart.evaluate(state)[2] > epoch + 1)
    assert chart.evaluate(state)[:2] == [False, zoom]

    slider(page, "Init stddev").press("ArrowRight")
    expect(page).to_have_url(re.compile("init=truncated_normal&stddev=0.07"))
    sees(page, "Init He ·")  # the run is still shown with its own settings
    go_to(page, "Home")
    sees(page, "Watch a network learn")
    go_to(page, "MNIST")
    sees(page, "Training: epoch")
    page.reload()
    sees(page, "Run 1 ·")
    sees(page, "Training: epoch")

    second_tab = page.context.new_page()
    second_tab.goto(page.url)
    button(second_tab, "Pause").click()
    sees(second_tab, "Paused at")
    second_tab.close()
    sees(page, "Paused at")
    page.wait_for_timeout(2000)
    step = int(
        re.search(r"step ([\d,]+)", page.get_by_text("Paused at").inner_text())[1].replace(",", "")
    )
    button(page, "One step").click()
    sees(page, f"step {step + 1:,},")
    button(page, "Resume").press("Enter")
    sees(page, "Training: epoch")
    expect(button(page, "Pause")).to_be_focused()
    button(page, "Stop").click()
    sees(page, "Stopped at")


def test_an_experiment_explodes_and_one_click_fixes_it(visit):
    tutorial = "init=truncated_normal&stddev=1&loss=squared_error&smoothing=0&optimizer=sgd"
    tutorial += "&learning_rate=0.001&schedule=constant&batch_size=60&shuffle=off&precision=float32"
    page = visit(f"mnist_trainer?{tutorial}&experiment=explode")
    sees(page, "Why does stddev 1 explode?")
    link = page.get_by_role("link", name="The lesson on this")
    expect(link).to_have_attribute("href", re.compile("lessons.lesson=init"))
    train(page, until="Exploding gradients")
    page.get_by_text("Show the evidence").click()
    expect(page.locator(".chart")).to_have_count(3)
    button(page, "Fix it: init He, learning rate 0.1").press("Enter")
    sees(page, "Run 2 ·")
    sees(page, "Finished at")
    assert page.evaluate("!!document.activeElement.closest('.st-key-monitor')")
    button(page, "Train further").click()
    sees(page, "Finished at epoch 6")


def test_a_shared_link_reproduces_the_run_and_visitors_are_kept_apart(visit):
    first = visit("mnist_trainer?epochs=1&learning_rate=0.0123")
    slider(first, "Init stddev").press("ArrowLeft")
    expect(first).to_have_url(re.compile("stddev=0.05"))
    train(first)
    assert first.evaluate("localStorage.mlpPlaygroundVisitor") not in first.url

    second = visit(first.url.split("/", 3)[3])
    settled(second)
    sees(second, "No run yet")
    train(second)
    expect(metric(second, "Test loss")).to_have_text(metric(first, "Test loss").inner_text())
    stranger = visit("compare_runs")
    settled(stranger)
    sees(stranger, "You have no runs yet")


def test_train_takes_what_was_just_typed_and_the_run_keeps_its_own_link(visit):
    page = visit("mnist_trainer?epochs=1")
    page.get_by_role("textbox", name="Hidden layers").fill("24")
    train(page)
    slider(page, "Epochs").press("ArrowRight")
    expect(page).to_have_url(re.compile("epochs=2"))
    open_tab(page, "Download")
    expect(page.get_by_test_id("stCode").first).to_contain_text("mnist_trainer?hidden=24&epochs=1")


def test_wrong_values_in_a_link_are_named_and_reset(visit):
    page = visit("mnist_trainer?epochs=99999&hidden=![x](//example.invalid/x)&seed=7&colour=red")
    for named in ["99999", "![x](", "colour"]:
        sees(page, named)
    expect(page).to_have_url(re.compile(r"\?seed=7$"))
    page = visit("mnist_trainer?hidden=1024-1024&epochs=1000")
    sees(page, "the limit on this shared server is 100")
    expect(button(page, "Train")).to_be_disabled()


def test_a_deep_link_first_then_a_kill_and_a_restart(visit, tmp_path):
    with Server(tmp_path) as server:
        page = visit("mnist_trainer?epochs=1", at=server)
        train(page)
        expect(page.get_by_test_id("stSidebar")).to_have_count(0)
        result = metric(page, "Test accuracy").inner_text()
        page.goto(f"{server.url}/mnist_trainer?epochs=200")
        sees(page, "Open your latest: Run 1")
        train(page, 2, until="Training: epoch")

        workers = server.processes()[1:]
        assert len(workers) >= 2
        server.stop(kill=True)
        eventually(lambda: not alive(workers), 20)
        server.start()
        page.reload()
        sees(page, "The server went down")
        button(page, "Resume").click()
        sees(page, "Training: epoch")
        go_to(page, "Compare")
        press_on_card(page, 1, "Open in trainer")
        sees(page, "Run 1 ·")
        expect(metric(page, "Test accuracy")).to_have_text(result)
        workers = server.processes()[1:]
    eventually(lambda: not alive(workers), 20)


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    "path",
    [
        "",
        "lessons?lesson=init",
        "activation_explorer",
        "mnist_trainer",
        "draw_digit",
        "housing_regressor",
        "compare_runs",
    ],
)
def test_every_page_fits_a_phone(visit, path):
    page = visit(path, viewport={"width": 375, "height": 800}, color_scheme="dark")
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    settled(page)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 375


def test_plotly_is_loaded_before_the_first_run_needs_it(visit):
    page = visit("mnist_trainer")
    page.wait_for_function("window.Plotly !== undefined")
    expect(page.locator(".chart")).to_have_count(0)


def test_a_second_click_on_pause_does_not_resume(visit):
    page = visit("mnist_trainer?epochs=60&seed=8")
    train(page, until="Training: epoch")
    button(page, "Pause").hover()
    for count in (1, 2):  # a double click, between whose halves the label changes
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        sees(page, "Paused at")
    settled(page)
    expect(button(page, "Resume")).to_be_visible()
    button(page, "Resume").click()
    sees(page, "Training: epoch")
    button(page, "Stop").click()
    sees(page, "Stopped at")
