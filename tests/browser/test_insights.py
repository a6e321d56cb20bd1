"""What it learnt and Fool it show what NumPy gets from the weights that the page offers."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from sklearn.neighbors import NearestCentroid

from benchmarks.harness import button, slider
from core.data.mnist import mnist
from tests.browser.actions import open_tab, sees, settled, train


def downloaded_weights(page):
    open_tab(page, "Download")
    with page.expect_download() as download:
        page.get_by_role("button", name="Weights (.npz)").click()
    return list(np.load(download.value.path()).values())


def pixels_of(image):
    return np.array(Image.open(io.BytesIO(base64.b64decode(image.get_attribute("src")[22:]))))


@pytest.mark.filterwarnings("ignore:self.within_class_std_dev_")
def test_what_it_learnt_and_what_fools_it(visit):
    page = visit("mnist_trainer?epochs=1")
    train(page)
    w1, b1, w2, b2, w3, b3 = downloaded_weights(page)

    def forward(x):
        h = np.maximum(x / 255 @ w1 + b1, 0)
        return h, np.maximum(h @ w2 + b2, 0) @ w3 + b3

    x, y = mnist().x_test[::10], mnist().y_test[::10]
    h, _ = forward(x)
    open_tab(page, "What it learnt")
    maps = page.locator(".panels figure")
    expect(maps).to_have_count(4)
    expect(maps.nth(1)).to_contain_text(
        f"{100 * NearestCentroid().fit(h, y).score(h, y):.0f}% sorted"
    )
    sees(page, f"{(h.max(axis=0) == 0).sum()} of 256 units")
    unit = (h[:, :16] > 0).sum(axis=0).argmax()
    tile = pixels_of(page.get_by_alt_text("Favourite digits").nth(unit))
    np.testing.assert_array_equal(tile[:28, :28].ravel(), x[h[:, unit].argmax()])
    page.locator(".clouds").press("ArrowRight")
    expect(page.locator(".tip")).to_have_text(f"Label {y[0]:.0f}")
    page.get_by_role("button", name="4", exact=True).first.click()
    expect(maps.first.locator("text")).to_have_text(["4"])
    maps.last.hover()
    expect(page.locator(".tip")).to_have_text("Label 4")

    slider(page, "Learning rate").press("Home")
    settled(page)
    train(page, 2)
    open_tab(page, "Fool it")
    x, y = x[::2], y[::2]
    for _ in range(3):
        slider(page, "Shift (pixels)").press("ArrowRight")
    shifted = np.pad(x.reshape(-1, 28, 28), [(0, 0), (0, 0), (3, 0)])[..., :28].reshape(x.shape)
    answers = forward(shifted)[1].argmax(axis=1)
    first = page.locator(".card").filter(has_text="Run 1")
    expect(first).to_contain_text(f"Accuracy {np.mean(answers == y):.1%}")
    button(page, "Another digit").click()
    sees(page, f"Original: {y[1]:.0f}")
    expect(first).to_contain_text(f"Reads {answers[1]}")
    np.testing.assert_array_equal(pixels_of(first.get_by_role("img")).ravel(), shifted[1])
    curves = page.get_by_role("img", name="Accuracy by Shift")
    expect(curves.locator("polyline")).to_have_count(2)
    point = curves.locator("polyline").last.get_attribute("points").split()[3].split(",")
    assert list(map(float, point)) == pytest.approx([75, 100 * np.mean(answers != y)])
