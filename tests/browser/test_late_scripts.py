"""On a slow device, a part's script may still be loading when the part changes or goes."""

import pytest
from playwright.sync_api import expect

from benchmarks.harness import button
from tests.browser.actions import go_to, sees, settled

# Streamlit makes a module of each script. Two of them wait here for `release()`.
HELD_BACK = """
window.held = new Promise(release => (window.release = release))
window.Blob = class extends Blob {
  constructor(parts, options) {
    const waits = options?.type === "text/javascript" && /st-bidi-(playground|race)/.test(parts[0])
    const wait = "window.waiting = true; await window.held;"
    super(waits ? [wait, ...parts] : parts, options)
  }
}"""


def release(page):
    page.evaluate("release(), new Promise(done => setTimeout(done, 500))")


@pytest.mark.parametrize("path", ["playground", "gradient_descent"])
def test_a_part_that_has_gone_does_nothing(visit, path):
    page = visit(path, script=HELD_BACK)
    errors, sockets = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.wait_for_function("window.waiting")
    settled(page)
    go_to(page, "Compare")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Compare")
    settled(page)
    page.on("websocket", lambda socket: sockets.append(socket.url))
    release(page)
    assert (errors, sockets) == ([], [])


def test_an_update_that_was_overtaken_leaves_the_part_working(visit):
    page = visit("playground?pattern=xor_gate&epochs=30", script=HELD_BACK)
    page.wait_for_function("window.waiting")
    button(page, "Train").click()
    sees(page, "Finished at")
    settled(page)
    release(page)
    expect(page.locator(".stage")).to_have_attribute("data-step", "30", timeout=30_000)
    before = page.locator(".stage").bounding_box()["height"]
    page.set_viewport_size({"width": 1400, "height": 700})
    page.wait_for_function(
        "([stage, before]) => stage.offsetHeight < before",
        arg=[page.locator(".stage").element_handle(), before],
        timeout=30_000,
    )


def test_a_picture_that_is_behind_its_finished_run_says_so(visit):
    script = """
    const held = new Promise(release => (window.release = release)), usual = fetch
    window.fetch = async (url, ...rest) => (/reel=/.test(url) && await held, usual(url, ...rest))"""
    page = visit("playground?pattern=xor_gate&epochs=30", script=script)
    button(page, "Train").click()
    sees(page, "Finished at")
    expect(page.locator("#hint")).to_contain_text("Loading the replay", timeout=15_000)
    release(page)
    expect(page.locator(".stage")).to_have_attribute("data-step", "30")
    expect(page.locator("#hint")).not_to_contain_text("Loading the replay")
