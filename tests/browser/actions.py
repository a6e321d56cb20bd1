from contextlib import suppress

from playwright.sync_api import TimeoutError, expect

from benchmarks.harness import button
from tests.helpers import eventually


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def settled(page):
    page.wait_for_timeout(400)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def train(page, number=1, until="Finished at"):
    button(page, "Train").click()
    sees(page, f"Run {number} ·")
    sees(page, until)
    if until == "Finished at":
        settled(page)  # the metrics arrive after the progress


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def go_to(page, name):
    page.get_by_test_id("stPageLink").get_by_text(name, exact=True).first.click()


def press_on_card(page, number, name):
    """Cards under Compare arrive one by one, so a run's is found by its number, not its place."""
    page.locator(f".st-key-card-{number}").locator(button(page, name)).click()


def choose(page, label, option):
    """Any scroll closes the list, also one caused by content arriving above it. So try again."""
    box = page.get_by_role("combobox", name=label, exact=True)

    def picked():
        box.click()
        settled(page)
        box.fill(option)
        with suppress(TimeoutError):
            page.get_by_role("option", name=option, exact=True).click(timeout=5000)
            return True
        box.press("Escape")
        return False

    eventually(picked, 90)


def upload(page, name, content, index=0):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").nth(index).set_input_files(file)
