"""A visitor wanders at random. Controls, address and the recipe that trains must always agree."""

import json
import random
import sqlite3
from contextlib import closing, suppress

import pytest
from playwright.sync_api import TimeoutError, expect

from benchmarks.harness import button
from core.recipe import Recipe
from tests.browser.actions import go_to, sees, settled, upload
from tests.browser.screen import TABLE_ROWS, assert_agreement, promised
from tests.helpers import eventually
from tests.test_tabular import shop

PLACES = [
    ("MNIST", None),
    ("Housing", "Your own table"),
    ("Housing", "California housing"),
    ("Activations", "Curves"),
    ("Activations", "Depth"),
    ("Activations", "Softmax"),
    ("Descent", "Optimisers"),
    ("Descent", "Backpropagation"),
    ("Playground", None),
    ("Compare", "Sweeps"),
    ("Draw", None),
    ("Home", None),
]


def any_of(locator, rng):
    found = locator.filter(visible=True)
    return found.nth(rng.randrange(count)) if (count := found.count()) else None


def slide(page, rng, **_):
    if thumb := any_of(page.locator("[data-testid=stSlider] input:enabled"), rng):
        for key in rng.choices(["ArrowLeft", "ArrowRight"], k=rng.choice([1, 3])):
            thumb.press(key)  # without waiting for the server in between


def pick(page, rng, **_):
    if box := any_of(page.get_by_role("combobox"), rng):
        box.click()
        with suppress(TimeoutError):  # content that arrives above the list closes it
            page.get_by_role("option").first.wait_for(timeout=2000)
            if option := any_of(page.get_by_role("option"), rng):
                option.click(timeout=2000)
        page.keyboard.press("Escape")


def press(page, rng, **_):
    switches = "[data-testid=stButtonGroup] button:enabled, [data-testid=stCheckbox] label"
    if switch := any_of(page.locator(f"{switches}, [role=tab]"), rng):
        switch.click()


def unfold(page, **_):
    for folder in page.get_by_text("More settings").or_(page.get_by_text("The other sett")).all():
        folder.click()


def back(page, rng, **_):
    if page.evaluate("navigation.canGoBack"):
        here = page.url
        before = page.evaluate("navigation.entries()[navigation.currentEntry.index - 1].url")
        page.go_back()
        assert_agreement(page, "Back")
        assert page.url == before
        if rng.random() < 0.5:
            assert page.evaluate("navigation.canGoForward")
            page.go_forward()
            assert_agreement(page, "Forward")
            assert page.url == here


def reload(page, **_):
    page.reload()
    page.get_by_role("heading", level=1).wait_for()


def train(page, server, **_):
    go = button(page, "Train")
    if not go.count():
        return
    if go.is_disabled():
        expect(page.get_by_test_id("stAlertContentError").first).to_be_visible()
        return
    owner, wanted = page.evaluate("localStorage.mlpPlaygroundVisitor"), promised(page)[1][-1]

    def stored():
        with closing(sqlite3.connect(server.home / "runs.sqlite")) as store:
            rows = store.execute("SELECT summary FROM runs WHERE visitor = ?", [owner])
            return {run["number"]: run for run in (json.loads(row[0]) for row in rows)}

    number = len(stored()) + 1
    go.click()
    sees(page, f"Run {number} ·")
    eventually(lambda: number in stored())
    assert Recipe.read_exactly(stored()[number]["recipe"]) == wanted
    settled(page)

    def halted():
        with suppress(TimeoutError):  # it may have finished
            button(page, "Stop").or_(button(page, "Pause")).last.click(timeout=300)
        return stored()[number]["status"] != "training"

    eventually(halted, 90)  # while it trains, Train would only show it again


@pytest.mark.parametrize(("seed", "returning"), [(1, False), (2, True)])
def test_a_random_walk_through_every_page(visit, server, seed, returning):
    rng, story = random.Random(seed), []
    page = visit("housing_regressor?data=table", visitor=f"{seed:032x}" if returning else None)
    settled(page)
    upload(page, "shop.csv", shop(TABLE_ROWS).to_csv(index=False).encode())
    sees(page, "Regression from 4 features")
    for place, view in rng.sample(PLACES, len(PLACES)):
        step = page.evaluate("navigation.currentEntry.index")
        go_to(page, place)
        assert_agreement(page, story)
        assert page.evaluate("navigation.currentEntry.index") <= step + 1, story
        if view:
            page.get_by_role("radio", name=view, exact=True).click()
        some = rng.choices([slide, pick, press, unfold, back, reload], [4, 3, 3, 1, 4, 1], k=3)
        for action in [slide, *some, train]:
            assert_agreement(page, story)
            story.append((page.url, action.__name__))
            action(page=page, rng=rng, server=server)
        assert_agreement(page, story)
