"""How quickly the descent map, backpropagation, What it learnt and Fool it answer."""

from collections.abc import Callable
from functools import partial
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.harness import Server, button, chromium, fresh_server, slider
from benchmarks.report import parser, report

TURNS = 7
# From an event until the first frame in which `read` gives something new. Some of what it reads is
# inside components, where only `deep` can look.
WATCH = """([type, read]) => {
  const deep = selector => [...document.querySelectorAll("[data-testid=stBidiComponentIsolated]")]
    .flatMap(host => [...host.shadowRoot?.querySelectorAll(selector) ?? []])
  const now = () => new Function("deep", `return ${read}`)(deep)
  const before = now()
  window.watched = new Promise((done, fail) => addEventListener(type, event => {
    setTimeout(fail, 60000, `Never changed: ${read}`)
    const look = () => now() === before ? setTimeout(look, 4)
      : requestAnimationFrame(() => setTimeout(() => done(performance.now() - event.timeStamp)))
    look()
  }, { once: true, capture: true }))
}"""
PATHS = "deep('[data-part=paths]')[0].innerHTML"
CARDS = "deep('.card img').map(image => image.src).join()"
ALL_CURVES = "deep('.robustness polyline').length === 8"


def lag(page: Page, event: str, read: str, act: Callable[[], object]) -> float:
    page.wait_for_timeout(500)
    page.evaluate(WATCH, [event, read])
    act()
    return page.evaluate("window.watched")


def slider_lag(page: Page, label: str, read: str) -> float:
    """Over five places that the server has not seen."""
    press = partial(slider(page, label).press, "ArrowRight")
    return median(lag(page, "keydown", read, press) for _ in range(5))


def descent(page: Page, server: Server) -> dict[str, float]:
    page.goto(f"{server.url}/gradient_descent")
    page.get_by_text("After step").wait_for()
    page.locator(".start").hover()
    box = page.locator(".field").bounding_box()
    assert box
    page.mouse.down()
    places = iter(range(20, 300, 10))

    def move() -> None:
        page.mouse.move(box["x"] + next(places), box["y"] + 90)

    figures = {"drag_ms": median(lag(page, "pointermove", PATHS, move) for _ in range(TURNS))}
    page.mouse.up()
    figures["descent_slider_ms"] = slider_lag(page, "Learning rate", PATHS)

    page.goto(f"{server.url}/gradient_descent?view=backprop&steps=90")
    page.locator(".chart .trace").wait_for(state="attached")
    drawn, apply = "document.querySelector('.chart').drawn", button(page, "Apply the step").click
    figures["backprop_step_ms"] = median(lag(page, "click", drawn, apply) for _ in range(TURNS))
    return figures


def insights(page: Page, server: Server) -> dict[str, float]:
    """Each tab is opened for the first time, on runs that no worker has been asked about."""
    for number in (1, 2):
        page.goto(f"{server.url}/mnist_trainer?epochs=1&seed={70 + number}")
        button(page, "Train").click()
        page.get_by_text("Finished at").wait_for()
    server.wait_until_quiet()

    tab = page.get_by_role("tab", name="What it learnt")
    figures = {"learnt_ms": lag(page, "pointerdown", "deep('.panels svg').length", tab.click)}
    point = page.locator(".panels svg").first.hover
    figures["hover_ms"] = lag(page, "pointermove", "deep('.tip')[0].hidden", point)
    tab = page.get_by_role("tab", name="Fool it")
    figures["fool_it_ms"] = lag(page, "pointerdown", ALL_CURVES, tab.click)
    figures["attack_slider_ms"] = slider_lag(page, "Attack (ε)", CARDS)
    return figures


def measure(browser: Browser, server: Server) -> dict[str, float]:
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        return descent(page, server) | insights(page, server)


def main() -> None:
    options = parser(__doc__).parse_args()
    with chromium() as browser, fresh_server() as server:
        server.wait_until_quiet()
        report(dict(measure(browser, server)), options.json)


if __name__ == "__main__":
    main()
