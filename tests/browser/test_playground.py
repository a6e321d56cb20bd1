import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.harness import button, metric
from benchmarks.playground import plot_place
from tests.browser.actions import go_to, sees, settled, train

PROJECTOR = {"width": 1280, "height": 720}
PIXEL = """(plot, {x, y}) => {
  const scale = plot.width / plot.clientWidth
  return [...plot.getContext("2d").getImageData(x * scale, y * scale, 1, 1).data]
}"""


def shows_step(page, step):
    expect(page.locator(".stage")).to_have_attribute("data-step", str(step))


def named(page, name):
    return page.get_by_role("button", name=name, exact=True)


def linked(page, name, pattern="."):
    """The numbers of a setting in the address, once its text matches."""
    expect(page).to_have_url(re.compile(f"[?&]{name}={pattern}"))
    return np.array(dict(parse_qsl(urlsplit(page.url).query))[name].split("_"), float)


def shown(page, id):
    return float(page.locator(id).inner_text().replace("−", "-").rstrip("%"))


def test_the_spiral_is_stepped_solved_and_replayed_on_one_screen(visit):
    page = visit("playground", viewport=PROJECTOR, color_scheme="dark")
    shows_step(page, 0)
    for step in (1, 2):
        button(page, "One step").click()
        shows_step(page, step)
        sees(page, f"Paused at epoch 0.1 of 200, step {step}")
    button(page, "Resume").click()
    sees(page, "Finished at")
    shows_step(page, 2800)
    assert shown(page, "#test-metric") >= 95
    expect(metric(page, "Test accuracy")).to_have_text(page.locator("#test-metric").inner_text())
    for part in ("#diagram", "#plot", "#loss", "#time", ".st-key-train"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)

    page.get_by_label("Replay the run").press("Home")
    expect(page.locator("#step")).to_have_text("Step 0 · untrained")
    page.keyboard.press("ArrowRight")
    shows_step(page, 1)
    page.get_by_role("radio", name="Warp").check()
    sees(page, "Each layer bends the plane")
    page.locator("#replay").click()
    shows_step(page, 2800)
    page.reload()
    shows_step(page, 2800)


def test_a_network_built_and_set_by_hand_shows_its_own_numbers(visit):
    page = visit("playground?pattern=xor_gate&hidden=none&epochs=30", viewport=PROJECTOR)
    named(page, "Add a hidden layer").click()
    named(page, "Add a unit to layer 1").dblclick()
    linked(page, "hidden", "4")
    named(page, "Remove a unit from layer 1").click()
    named(page, "Remove a unit from layer 1").press("Enter")
    linked(page, "hidden", "2")
    settled(page)
    expect(named(page, "Layer 1, unit 3")).to_be_hidden()

    named(page, "Layer 1, unit 1").focus()
    page.keyboard.press("ArrowDown")
    sees(page, "Layer 1, unit 2: from")
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowDown")  # from x₂
    page.keyboard.press("Tab")
    page.keyboard.type("-3\n")
    w = linked(page, "weights")
    assert w[3] == -3
    sees(page, "Step 0 · weights set by hand")

    def network(x):
        h = np.tanh(np.array(x) @ w[:4].reshape(2, 2) + w[4:6])
        return h, 1 / (1 + np.exp(-(h @ w[6:8] + w[8])))

    page.reload()
    sees(page, "Step 0 · weights set by hand")
    blue, truth = network([[0, 0], [0, 1], [1, 0], [1, 1]])[1], np.array([0, 1, 1, 0])
    right = np.where(truth, blue, 1 - blue)
    assert shown(page, "#train-loss") == pytest.approx(-np.log(right).mean(), rel=0.005)
    assert shown(page, "#train-metric") == 100 * np.mean((blue > 0.5) == truth)
    named(page, "Layer 1, unit 2").hover()
    ends = network([[-0.5, -0.5], [-0.5, 1.5], [1.5, -0.5], [1.5, 1.5]])[0][:, 1]
    words = f"Layer 1, unit 2: from {ends.min():#.3g} to {ends.max():#.3g}".replace("-", "−")
    expect(page.locator("#caption")).to_have_text(words)
    plot = page.locator("#plot")
    for x in ([1.3, -0.3], [-0.3, 1.3]):
        place, blue = plot_place(page, *x, span=(-0.5, 1.5)), network(x)[1]
        plot.hover(position=place)
        sees(page, f"At ({x[0]:.2f}, {x[1]:.2f}) the network says".replace("-", "−"))
        said = re.search(r"(\d+)% blue", page.locator("#caption").inner_text())[1]
        assert int(said) == pytest.approx(100 * blue, abs=0.6)
        red, _, painted, alpha = plot.evaluate(PIXEL, place)
        assert np.sign(painted - red) * alpha / 255 == pytest.approx(
            0.45 * (2 * blue - 1), abs=0.02
        )

    plot.click(position=plot_place(page, 0.5, 1.25, span=(-0.5, 1.5)))
    assert linked(page, "added") == pytest.approx([0.5, 1.25, 1], abs=0.011)
    train(page)
    sees(page, "Run 1 · XOR (4 points) + 1 point")
    expect(page.locator(".st-key-status")).to_contain_text("Hand-set weights")
    shows_step(page, 30)
    named(page, "Input x₁x₂/3").click()
    expect(page).not_to_have_url(re.compile("weights="))
    shows_step(page, 0)
    page.go_back()
    shows_step(page, 30)


def test_a_function_is_drawn_on_a_phone(visit):
    phone = {"viewport": {"width": 390, "height": 720}, "has_touch": True}
    page = visit("playground?pattern=drawn&hidden=3&weights=1_2", **phone)
    sees(page, "This network has 10 weights, not the 2 set by hand")
    shows_step(page, 0)
    plot = page.locator("#plot")
    plot.hover(position=plot_place(page, -2.99, -1.5))
    page.mouse.down()
    plot.hover(position=plot_place(page, 2.99, 1.5))
    page.mouse.up()
    line = np.linspace(-1, 1, 31) * 1.5 / 3 * 1.7  # the plot reaches from −1.7 to 1.7
    assert linked(page, "drawn") == pytest.approx(line, abs=0.03)
    plot.press("ArrowUp")
    linked(page, "drawn", r"[^&]*_0\.1")

    named(page, "Layer 1, unit 2").tap()
    sees(page, "Layer 1, unit 2 adds its output ×")
    expect(page.locator("#editor canvas")).to_be_in_viewport(ratio=1)
    page.get_by_role("radio", name="Pieces").tap()
    sees(page, "Each square adds one more piece")
    assert page.locator(".stMain").evaluate("it => it.scrollWidth <= it.clientWidth")


def test_a_gate_says_if_a_point_is_held_out(visit):
    sees(visit("playground?pattern=xor_gate&hidden=2&early_stopping=on"), "Only 3 of the 4 points")


def test_old_links_arrive_and_leave_the_back_button_free(visit, server):
    page = visit("compare_runs")
    sees(page, "You have no runs yet")
    page.goto(f"{server.url}/activation_explorer?view=fit&pattern=xor&hidden=4-2")
    expect(page).to_have_url(f"{server.url}/playground?pattern=xor&hidden=4-2")
    expect(named(page, "Layer 2, unit 2")).to_be_visible()
    go_to(page, "Activations")
    expect(page).to_have_url(f"{server.url}/activation_explorer")
    page.go_back()
    shows_step(page, 0)
    page.go_back()
    expect(page).to_have_url(f"{server.url}/compare_runs")
    page.goto(f"{server.url}/activation_explorer?view=backprop")
    expect(page).to_have_url(f"{server.url}/gradient_descent?view=backprop")

    film = f"{server.url}/playground_frames?pattern=xor_gate&hidden=2&activation=tanh&batch_size=32"
    assert [page.request.get(f"{film}&seed=77&reel=2").status for _ in range(3)] == [202, 202, 200]
    for query, words in [
        ("reel=0&hidden=9999", "“hidden” is no setting"),
        ("reel=0&scaling=bins", "“scaling” is no setting"),
        ("reel=99", "no reel 99"),
        ("reel=x", "number of a reel"),
        ("weights=1_2", "2 were set by hand"),
    ]:
        answer = page.request.get(f"{server.url}/playground_frames?{query}")
        assert (answer.status, words in answer.text()) == (400, True), answer.text()


def test_a_weight_typed_before_the_next_redraw_is_kept(visit):
    page = visit("playground?pattern=xor_gate&hidden=2", viewport=PROJECTOR)
    shows_step(page, 0)
    settled(page)
    named(page, "Layer 1, unit 1").focus()
    page.evaluate("late = [], window.requestAnimationFrame = draw => late.push(draw), null")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("-3")
    page.evaluate("late.splice(0).forEach(draw => draw(performance.now()))")
    expect(page.get_by_role("spinbutton", name="Weight")).to_have_value("-3", timeout=5000)
