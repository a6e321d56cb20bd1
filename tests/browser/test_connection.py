"""Servers restart and connections drop."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from benchmarks.harness import Server, button, metric, slider
from tests.browser.actions import go_to, press_on_card, sees, settled, train
from tests.browser.screen import assert_agreement
from tests.browser.test_drawing import SEVEN, draw

SOCKETS = """{
  const Socket = WebSocket
  window.WebSocket = class extends Socket {
    constructor(...given) {
      super(...given)
      window.socket = this
      this.addEventListener("message", event => {
        if (this.late?.push(event.data)) event.stopImmediatePropagation()
      })
    }
  }
}"""
DROP_AFTER = """messages => {
  socket.doomed = true
  socket.addEventListener("message", ({ target }) => --messages || target.close())
}"""


def test_a_returning_visitor_on_a_new_server_then_a_drop_and_a_restart(visit, tmp_path):
    with Server(tmp_path, GRACE_SECONDS="6") as server:
        page = visit("mnist_trainer", at=server, visitor="ab" * 16, script=SOCKETS)
        assert_agreement(page)
        train(page)
        expect(metric(page, "Test accuracy")).to_have_text(re.compile(r"^98\.\d%$"))

        page.goto(f"{server.url}/mnist_trainer?epochs=500")
        sees(page, "Open your latest")
        train(page, 2, until="Training: epoch")
        go_to(page, "Home")
        sees(page, "Watch a network learn")
        page.context.set_offline(True)
        page.evaluate("socket.close()")
        page.wait_for_timeout(2000)
        page.context.set_offline(False)
        page.wait_for_timeout(7000)
        go_to(page, "MNIST")
        sees(page, "Training: epoch")

        go_to(page, "Draw")
        draw(page, SEVEN)
        expect(metric(page, "Prediction")).to_have_text("7")
        server.stop()
        server.start()
        expect(page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-connection-state", "CONNECTED"
        )
        settled(page)
        button(page, "Clear").click()
        draw(page, [(0.5, 0.1), (0.5, 0.9)])
        expect(metric(page, "Prediction")).to_have_text("1")
        go_to(page, "Compare")
        sees(page, "You keep 2 of")


def test_a_connection_that_drops_in_the_middle_of_a_page_leaves_it_whole(visit):
    page = visit("mnist_trainer", script=SOCKETS)
    for turn, place in enumerate(["Activations", "MNIST"] * 6):
        settled(page)
        page.evaluate(DROP_AFTER, 6 + turn)
        go_to(page, place)
        page.wait_for_function("!socket.doomed && socket.readyState === WebSocket.OPEN")
        assert_agreement(page)
        expect(page.get_by_role("heading", level=1)).to_contain_text(place[:5])


@contextmanager
def sent_together(page):
    """As on a busy server, these requests all arrive before the first is answered."""
    page.evaluate("held = [], socket.send = message => held.push(message.slice()), null")
    yield
    page.wait_for_timeout(1000)
    page.evaluate("delete socket.send, held.forEach(message => socket.send(message))")


def test_a_press_is_not_lost_to_what_the_visitor_does_next(visit):
    page = visit("mnist_trainer?epochs=1000&hidden=16&seed=77", script=SOCKETS)
    assert_agreement(page)
    with sent_together(page):
        button(page, "Train").click()
        go_to(page, "Activations")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Activ")
    settled(page)
    go_to(page, "MNIST")
    sees(page, "Training: epoch")

    with sent_together(page):
        button(page, "Stop").click()
        slider(page, "Epochs").press("ArrowLeft")
    sees(page, "The controls now differ")
    sees(page, "Stopped at")


@contextmanager
def answered_together(page, seconds):
    """As in a busy browser, the answers of so many seconds are all read before any is drawn."""
    page.evaluate("socket.late = []")
    yield
    page.wait_for_timeout(1000 * seconds)
    page.evaluate("""() => {
      const { late } = socket
      delete socket.late
      for (const data of late) socket.dispatchEvent(new MessageEvent("message", { data }))
    }""")


def compare_while_training(visit, seed):
    page = visit(f"mnist_trainer?epochs=1000&hidden=16&seed={seed}", script=SOCKETS)
    train(page, until="Training: epoch")
    go_to(page, "Compare")
    expect(button(page, "Open in trainer")).to_be_visible()
    return page


def test_the_next_tick_does_not_undo_a_press_that_leads_to_another_page(visit):
    page = compare_while_training(visit, 78)
    with answered_together(page, 5):
        press_on_card(page, 1, "Open in trainer")
    sees(page, "Run 1 ·")
    button(page, "Stop").click()
    sees(page, "Stopped at")
    page.go_back()
    sees(page, "You keep 1 of")
    settled(page)
    assert "compare_runs" in page.url
    press_on_card(page, 1, "Open in trainer")
    sees(page, "Run 1 ·")


def test_a_press_counts_although_the_run_has_ended_since_the_last_tick(visit):
    page = compare_while_training(visit, 79)
    page.evaluate("socket.send = () => {}, null")
    other = page.context.new_page()
    other.goto(page.url)
    press_on_card(other, 1, "Open in trainer")
    button(other, "Stop").click()
    sees(other, "Stopped at")
    button(page, "Open in trainer").evaluate("it => (delete socket.send, it.click())")
    sees(page, "Run 1 ·")


def test_back_overrules_a_press_that_has_not_yet_led_anywhere(visit):
    page = visit("compare_runs", script=SOCKETS)
    sees(page, "You have no runs yet")
    go_to(page, "Activations")
    page.get_by_role("radio", name="Depth").click()
    expect(page).to_have_url(re.compile("view=depth"))
    settled(page)
    with answered_together(page, 0):
        button(page, "Train this on MNIST").click()
        page.wait_for_timeout(2000)
        page.go_back()
        page.get_by_role("heading", level=1).click()
    settled(page)
    assert_agreement(page)
    assert "activation_explorer" in page.url
