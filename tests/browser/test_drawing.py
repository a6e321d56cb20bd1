from playwright.sync_api import expect

from benchmarks.harness import button, metric
from tests.browser.actions import choose, go_to, sees, settled, train, upload
from tests.digits.handwriting import DIGITS, photo

SEVEN = [(0.25, 0.2), (0.75, 0.2), (0.45, 0.85)]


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
    button(page, "Undo").click()
    button(page, "Undo").click()
    expect(prediction).to_have_text("–")
    draw(page, [(0.5, 0.5)])
    sees(page, "only a dot")
    expect(prediction).to_have_text("?")
    button(page, "Try a test digit").click()
    sees(page, "% sure")
    button(page, "Clear").click()
    expect(prediction).to_have_text("–")


def test_a_finger_draws_and_does_not_scroll(visit):
    page = visit(
        "draw_digit", viewport={"width": 390, "height": 760}, has_touch=True, is_mobile=True
    )
    expect(metric(page, "Prediction")).to_have_text("–")
    touch = page.context.new_cdp_session(page)
    upward = [(0.45 + 0.03 * n, 0.85 - 0.065 * n) for n in range(11)] + [(0.5, 0.2), (0.25, 0.2)]
    for number, (x, y) in enumerate(places(page, upward)):
        kind = "touchMove" if number else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    expect(metric(page, "Prediction")).to_have_text("7")
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollTop") == 0


def test_uploads_and_corrections(visit):
    page = visit("draw_digit")
    upload(page, "broken.png", b"nothing")
    sees(page, "This file is broken")
    upload(page, "photo.jpg", photo(DIGITS[5][1]))
    expect(metric(page, "Prediction")).to_have_text("3")
    draw(page, SEVEN)
    expect(metric(page, "Prediction")).to_have_text("7")
    page.get_by_role("radio", name="1", exact=True).click()
    expect(metric(page, "Right on your samples")).to_have_text("100%")
    expect(metric(page, "Second opinion")).to_have_text("1")
    expect(metric(page, "Prediction")).to_have_text("7")
    button(page, "Forget my handwriting").click()
    expect(metric(page, "Second opinion")).to_have_count(0)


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
