import re

from PIL import Image
from playwright.sync_api import expect

from benchmarks.harness import button, metric
from tests.browser.actions import choose, go_to, sees, settled, train, upload
from tests.digits.handwriting import encoded, number, photo
from tests.helpers import eventually

SEVEN = [(0.25, 0.2), (0.75, 0.2), (0.45, 0.85)]
MIDDLE = "pad => pad.getContext('2d').getImageData(280, 280, 1, 1).data[0]"
SENDS = """window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); if (this.url.includes("/pen/")) window.wire = this }
  send(message) { if (!this.url.includes("/pen/")) window.scriptRuns++; super.send(message) }
}"""


def places(page, points):
    settled(page)
    box = page.get_by_label("Drawing pad").bounding_box()
    return [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points]


def draw(page, points, lift=True):
    first, *rest = places(page, points)
    page.mouse.move(*first)
    page.mouse.down()
    for place in rest:
        page.mouse.move(*place, steps=12)
    if lift:
        page.mouse.up()


def test_the_mouse_is_read_while_it_moves(visit):
    page = visit("draw_digit")
    prediction = metric(page, "Prediction")
    expect(prediction).to_have_text("–")
    draw(page, [(0.3, 0.15), (0.15, 0.6), (0.8, 0.6)])
    draw(page, [(0.6, 0.25), (0.6, 0.9)], lift=False)
    expect(prediction).to_have_text("4")
    page.mouse.up()
    button(page, "Clear").click()
    expect(prediction).to_have_text("–")
    button(page, "Undo").click()
    expect(prediction).to_have_text("4")
    button(page, "Undo").click()
    button(page, "Undo").click()
    expect(prediction).to_have_text("–")
    draw(page, [(0.5, 0.5)])
    sees(page, "only a dot")
    sees(page, "The nearest digit is")
    expect(prediction).to_have_text("?")
    page.evaluate("Math.random = () => 0")  # of some test digits the network is unsure
    button(page, "Try a test digit").click()
    sees(page, "% sure")
    button(page, "Clear").click()
    expect(prediction).to_have_text("–")


def test_the_pen_runs_no_script_until_it_lifts_or_its_wire_breaks(visit):
    page = visit("draw_digit", script=SENDS)
    prediction, bars = metric(page, "Prediction"), page.locator(".bars")
    expect(prediction).to_have_text("–")
    settled(page)
    page.wait_for_function("window.wire?.readyState === WebSocket.OPEN")
    page.evaluate("scriptRuns = 0")
    draw(page, SEVEN, lift=False)
    expect(bars).to_have_attribute("data-serial", "25")
    expect(prediction).to_have_text("7")
    assert page.evaluate("scriptRuns") == 0

    page.evaluate("wire.send('not a drawing')")
    expect(page.get_by_role("radio", name="1", exact=True)).to_be_enabled()
    page.mouse.move(*places(page, [(0.45, 0.9)])[0])
    expect(bars).to_have_attribute("data-serial", "26")
    page.mouse.up()

    # Streamlit's own idea of the metric is "–" both before and after this stroke.
    button(page, "Clear").click()
    expect(prediction).to_have_text("–")
    draw(page, [(0.5, 0.5)], lift=False)
    expect(prediction).to_have_text("?")
    button(page, "Clear").dispatch_event("click")
    page.mouse.up()
    expect(prediction).to_have_text("–")


def test_a_finger_draws_and_does_not_scroll(visit):
    page = visit(
        "draw_digit", viewport={"width": 390, "height": 720}, has_touch=True, is_mobile=True
    )
    expect(metric(page, "Prediction")).to_have_text("–")
    touch = page.context.new_cdp_session(page)
    upward = [(0.45 + 0.03 * n, 0.85 - 0.065 * n) for n in range(11)] + [(0.5, 0.2), (0.25, 0.2)]
    for at, (x, y) in enumerate(places(page, upward)):
        kind = "touchMove" if at else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    expect(metric(page, "Prediction")).to_have_text("7")
    expect(metric(page, "Prediction")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Drawing pad")).to_be_in_viewport(ratio=0.99)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollTop") == 0


def test_pictures_numbers_and_corrections(visit):
    page = visit("draw_digit", viewport={"width": 820, "height": 720})
    prediction, refusal = metric(page, "Prediction"), page.get_by_text("This file is broken")
    upload(page, "photo.jpg", photo(number("35"), size=400))
    expect(prediction).to_have_text("35")
    page.get_by_role("button", name="Mark 1: 3").click()
    expect(page.locator(".bars .chosen")).to_contain_text(re.compile(r"3\s*$"))
    sees(page, "Blue ink spoke for 3")
    upload(page, "blank.png", encoded(Image.new("RGB", (90, 90), "white")))
    sees(page, "looks blank")
    eventually(lambda: page.get_by_label("Drawing pad").evaluate(MIDDLE) > 250)
    upload(page, "broken.png", b"nothing")
    expect(refusal).to_be_in_viewport()
    expect(prediction).to_have_text("–")
    draw(page, [(0.1, 0.2), (0.5, 0.2), (0.25, 0.85)])
    expect(refusal).to_have_count(0)
    draw(page, [(0.85, 0.2), (0.83, 0.85)])
    expect(prediction).to_have_text("71")
    expect(page.get_by_role("radio", name="9", exact=True)).to_be_in_viewport(ratio=1)
    assert page.get_by_role("radio", name="9", exact=True).bounding_box()["height"] >= 36

    page.get_by_role("button", name="Mark 1: 7").click()
    expect(page.get_by_role("button", name="Mark 1: 7")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("radio", name="1", exact=True).click()
    expect(prediction).to_have_text("11")
    expect(page).to_have_url(re.compile("network=copy"))
    page.reload()
    expect(metric(page, "Right on your samples")).to_have_text("100%")
    draw(page, [(0.1, 0.2), (0.5, 0.2), (0.25, 0.85)])
    expect(prediction).to_have_text("1")
    button(page, "Back to the original").click()
    expect(prediction).to_have_text("7")
    choose(page, "Network", "Your copy")
    button(page, "Forget my handwriting").click()
    expect(metric(page, "Right on your samples")).to_have_count(0)
    expect(prediction).to_have_text("7")


def test_a_run_still_training_answers_beside_the_shipped_network(visit):
    page = visit("mnist_trainer?epochs=500")
    train(page, until="left")
    go_to(page, "Draw")
    choose(page, "Compare with", "Run 1")
    draw(page, SEVEN)
    expect(metric(page, "Second opinion")).to_have_text("7")
    go_to(page, "MNIST")
    button(page, "Stop").click()
    sees(page, "Stopped at")


def test_a_correction_outlasts_clear_and_a_resting_pen_keeps_its_answer(visit):
    page = visit("draw_digit")
    draw(page, SEVEN)
    expect(metric(page, "Prediction")).to_have_text("7")
    page.get_by_role("radio", name="1", exact=True).click()
    button(page, "Clear").click()
    box = page.get_by_label("Drawing pad").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 0.1 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 0.9 * box["height"], steps=5)
    expect(metric(page, "Right on your samples")).to_have_text("100%")
    sees(page, "Your copy")
    expect(metric(page, "Prediction")).to_have_text("1")
