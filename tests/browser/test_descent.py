"""The gradient descent page and softmax show the numbers that NumPy gets."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.special import softmax

from benchmarks.harness import button, metric, slider
from core.data.landscapes import ROWS, SPAN
from pages.components.explorer.backprop import START
from pages.components.explorer.softmax import FIRST_SCORES
from tests.browser.actions import choose, sees
from tests.engine.descent_oracle import loss, tiny_descent, tiny_loss, walk

PROJECTOR = {"width": 1280, "height": 720}


def on_screen(page, w1, w2):
    box = page.locator(".field").bounding_box()
    across, down = (1 + np.array([w1, -w2]) / SPAN) / 2
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def drawn_steps(page, optimizer):
    """The weights at the end of each stroke of a path."""
    ends = re.findall(
        r"L([-\d.]+),([-\d.]+)", page.locator(f"#{optimizer}-path").get_attribute("d")
    )
    return (np.array(ends, float) / 200 - 1) * [SPAN, -SPAN]


def test_dragging_the_start_and_replaying_the_race(visit):
    page = visit("gradient_descent?landscape=minima&steps=20", viewport=PROJECTOR)
    sees(page, "At the start (-3.5, -2.8)")
    expect(page.locator(".race")).to_be_in_viewport(ratio=1)

    page.mouse.move(*on_screen(page, -3.5, -2.8))
    page.mouse.down()
    page.mouse.move(*on_screen(page, 1, 0), steps=5)
    sees(page, f"At the start (1, 0) it is {loss('minima', (1, 0)):.3g}.")  # while it is held
    assert "w1" not in page.url
    for optimizer in ("sgd", "momentum", "rmsprop", "adam"):
        wanted = walk("minima", optimizer, (1, 0), 0.3, np.ones((20, ROWS), bool))
        np.testing.assert_allclose(drawn_steps(page, optimizer), wanted[1:], atol=3e-3)
        row = page.get_by_role("row", name=optimizer)
        expect(row.get_by_role("cell").first).to_have_text(f"{loss('minima', wanted[-1]):.3g}")
    page.mouse.up()
    expect(page).to_have_url(re.compile("w1=1&w2=0$"))
    page.go_back()
    sees(page, "At the start (-3.5, -2.8)")

    for _ in range(5):  # without waiting for the server in between
        page.get_by_role("button", name="Start. Drag it").press("ArrowUp")
    expect(page).to_have_url(re.compile("w2=-2.3$"))
    page.reload()
    sees(page, "At the start (-3.5, -2.3)")

    page.get_by_label("Step shown").fill("3")
    assert len(drawn_steps(page, "adam")) == 3
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".replay output")).to_have_text("Step 20")
    assert len(drawn_steps(page, "adam")) == 20

    page.get_by_role("radio", name="Valley").click()
    sees(page, "narrow valley")
    slider(page, "Learning rate").press("End")
    expect(page.get_by_role("row", name="SGD")).to_contain_text("∞ diverged: overflowed in step")


def test_a_phone_places_the_start_by_a_tap_even_without_the_wire(visit):
    no_wire = """WebSocket = new Proxy(WebSocket, {
      construct: (real, given) => /_stcore/.test(given[0]) ? new real(...given) : { close() {} }
    })"""
    phone = {"viewport": {"width": 390, "height": 720}, "has_touch": True}
    page = visit("gradient_descent", script=no_wire, **phone)
    page.locator(".field").scroll_into_view_if_needed()
    sees(page, "After step 100")
    page.locator(".field").tap()
    sees(page, re.compile(r"At the start \(-?0(\.0\d)?, -?0(\.0\d)?\)"))  # to the nearest pixel
    box = page.locator(".race").bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 390


def test_backpropagation_applies_its_step_and_repeats(visit):
    page = visit("gradient_descent?view=backprop&stage=update", viewport=PROJECTOR)
    button(page, "Apply the step").click()
    sees(page, "Step 2.")
    button(page, "Apply 10").click()
    x = np.array([1, 0.5])
    before, after = (tiny_descent(START, x, 0.1, 1, steps) for steps in (11, 12))
    sees(page, f"from {tiny_loss(before, x, 0.1):.4g} to {tiny_loss(after, x, 0.1):.4g}")
    last = page.get_by_test_id("stTable").locator("tbody tr > :last-child")
    expect(last.last).to_have_text(f"{after[-1]:.5f}")
    np.testing.assert_allclose(np.array(last.all_inner_texts(), float), after, atol=1e-5)
    expect(page.get_by_test_id("stTable")).to_be_in_viewport(ratio=1)
    curve = page.locator(".st-key-losses .chart")
    expect(curve.locator(".point")).to_have_count(12)
    assert curve.evaluate("it => it.data[0].y[11]") == pytest.approx(
        tiny_loss(before, x, 0.1), 1e-4
    )

    for stage, words in [
        ("2 Loss", "One number"),
        ("3 Errors", "blame δ"),
        ("4 Grad", "By the tape"),
    ]:
        page.get_by_role("radio", name=stage).click()
        sees(page, words)
    choose(page, "Activation", "Linear")
    slider(page, "Learning rate").press("End")
    sees(page, "overflows float32")
    expect(button(page, "Apply the step")).to_be_disabled()
    page.get_by_role("radio", name="2 Loss").click()
    expect(page.locator(".katex-html").last).to_contain_text("×10")  # not "e + 17"
    button(page, "Start again").click()
    sees(page, "Step 1.")
    page.get_by_role("radio", name="Optimisers").click()  # whose rate is another setting
    expect(page).to_have_url(re.compile("gradient_descent$"))


def test_softmax_goes_on_to_cross_entropy(visit):
    page = visit("activation_explorer?view=softmax&label=6&temperature=2", viewport=PROJECTOR)
    p = softmax(np.array(FIRST_SCORES) / 2)
    expect(metric(page, "Probability of the 6")).to_have_text(f"{p[6]:.3g}")
    expect(metric(page, "Cross-entropy")).to_have_text(f"{-np.log(p[6]):.3f}")
    bars = page.locator(".st-key-gradient .chart")
    expect(bars.locator(".point")).to_have_count(10)
    expect(bars).to_be_in_viewport(ratio=1)
    np.testing.assert_allclose(bars.evaluate("it => it.data[0].y"), p - np.eye(10)[6], atol=1e-6)
    slider(page, "Temperature").press("Home")  # its probability rounds to 0, but its loss is exact
    expect(metric(page, "Cross-entropy")).to_have_text("380.000")
    slider(page, "Shift").press("End")
    expect(page.get_by_text("Overflows")).to_be_in_viewport()
